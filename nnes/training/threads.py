"""Train on one BLAS thread: small products are no faster on more, and results then match on any number of workers."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy  # noqa: F401  (the controller finds only the libraries that are already loaded)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[Any]:
    return _controller().limit(limits=1, user_api="blas")
