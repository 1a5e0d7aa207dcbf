"""Arrays only: the network, the swarms that search for its weights and the trainers that refine them."""
