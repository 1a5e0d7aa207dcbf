import sys

from psobp_desktop.cli import main

sys.exit(main())
