"""The rows of bench/run, one file to an area. They run in this order."""

from . import lookup
from . import many
from . import compressed
from . import ceph
from . import check
from . import address
from . import stack
from . import core
from . import clients
from . import live
