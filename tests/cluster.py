"""Starts a real Ray cluster of two nodes, one core each, that keeps to loopback."""

import os
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this makes Ray keep to 127.0.0.1
    "PYTHONPATH": str(Path(__file__).parents[1]),  # so that the nodes can import jobs from tests
}


@contextmanager
def ray_cluster():
    """Yields Ray's `Cluster`. Commands started inside the block inherit what they need to join its `address`."""
    with mock.patch.dict(os.environ, _ENVIRONMENT):
        cluster = pytest.importorskip("ray.cluster_utils").Cluster()
        with (
            mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # if Ray was imported before
            # That process asks cloud metadata addresses where it runs, even with usage statistics off.
            mock.patch("ray._private.node.Node.start_api_server"),
        ):
            try:
                for _ in range(2):
                    cluster.add_node(
                        num_cpus=1,
                        num_gpus=0,
                        node_ip_address="127.0.0.1",
                        object_store_memory=80 * 2**20,
                        include_dashboard=False,
                        no_monitor=True,
                    )
                yield cluster
            finally:
                cluster.shutdown()
