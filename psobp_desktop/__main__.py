import sys
from multiprocessing import freeze_support

from psobp_desktop.cli import main

freeze_support()  # in the bundled app, the workers of a comparison start here too
sys.exit(main())
