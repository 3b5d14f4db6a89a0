import sys

from apitest.engine import main

sys.exit(main())
