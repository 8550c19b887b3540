"""Running the engine's tasks on a Dask cluster, whose workers have this same engine installed."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.util import find_spec

import joblib

from .errors import InputError
from .tasks import CLUSTER

_TIMEOUT_S = 10


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Within this, tasks go to the scheduler at an address. It is not called until one does."""
    with ExitStack() as stack:

        @cache
        def connect() -> object:
            try:
                from distributed import Client
            except ImportError:
                raise InputError(
                    "A cluster needs Dask. Run 'Set up the engine' with the extra 'cluster'."
                ) from None
            try:
                client = stack.enter_context(Client(address, timeout=_TIMEOUT_S))
                client.wait_for_workers(1, timeout=_TIMEOUT_S)
            except (OSError, ValueError, TimeoutError) as error:
                raise InputError(f"The cluster at '{address}' cannot be used: {error}") from None
            if not all(client.run(find_spec, "damagecast_engine").values()):
                raise InputError(f"Install the DamageCast engine on every worker of '{address}'.")
            return client

        token = CLUSTER.set(lambda: joblib.parallel_config("dask", n_jobs=-1, client=connect()))
        try:
            yield
        finally:
            CLUSTER.reset(token)
