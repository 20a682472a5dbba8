"""Tests of prediction on a local Dask cluster with one process per worker."""

import gc
import os
import signal
import socket
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
from distributed import Client, LocalCluster
from samples import P53, format_fasta

import idrscan
from idrscan.pipeline import cluster as cluster_module


def start_cluster(worker_count):
    return LocalCluster(
        n_workers=worker_count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=60,
    )


@pytest.fixture(scope="module")
def cluster():
    with start_cluster(2) as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(cluster_module, "_BATCHES_PER_TASK", 1)
    monkeypatch.setattr("idrscan.models.encoding.PackedResidues.batch_residues", 2000)


def record_submissions(monkeypatch, trigger_count=None, callback=None):
    """Return a list that records each submitted task; call `callback` at `trigger_count` tasks."""
    original_submit = Client.submit
    submissions = []

    def submit_and_record(*arguments, **options):
        submissions.append(None)
        if len(submissions) == trigger_count:
            callback()
        return original_submit(*arguments, **options)

    monkeypatch.setattr(Client, "submit", submit_and_record)
    return submissions


def predict_on_cluster(run, cluster, *arguments):
    return run("predict", "proteins.fasta", *arguments, "--scheduler", cluster.scheduler_address)


@pytest.mark.parametrize("output", ["out.caid", "out.parquet", "out.jsonl.gz", "out.residues"])
def test_output_is_identical_to_local_run(run, proteins, cluster, output):
    assert run("predict", "proteins.fasta", "-o", f"local.{output}").status == 0
    assert predict_on_cluster(run, cluster, "-o", output) == (0, "", "")
    assert Path(output).read_bytes() == Path(f"local.{output}").read_bytes()


def test_predict_many_is_lazy_ordered_and_loads_model_once(proteins, cluster, monkeypatch):
    def count_model_loads():
        from idrscan.models.model import _load_from_bytes

        return _load_from_bytes.cache_info().misses

    submissions = record_submissions(monkeypatch)
    with Client(cluster) as client:
        predictions = idrscan.predict_many(proteins, client=client)
        first_prediction = next(predictions)
        assert len(submissions) < 10
        remote_predictions = [first_prediction, *predictions]
        assert len(submissions) > 25
        assert set(client.run(count_model_loads).values()) == {1}
    for remote, local in zip(remote_predictions, idrscan.predict_many(proteins), strict=True):
        assert (remote.id, remote.regions) == (local.id, local.regions)
        np.testing.assert_array_equal(remote.scores["disorder"], local.scores["disorder"])


@pytest.mark.parametrize("task_residues", [250_000, 500_000])
def test_client_and_scheduler_do_not_retain_input(cluster, task_residues):
    """Check that finished tasks are freed, even those under 1 MB, which Dask's log would retain."""
    task_count = 6_000_000 // task_residues
    proteins = (idrscan.Protein(str(index), "A" * task_residues) for index in range(task_count))
    max_bytes = task_count * task_residues / 2

    def measure_retained_bytes():
        gc.collect()
        # A block larger than any task is an interpreter table that was resized, not input.
        sizes = [trace.size for trace in tracemalloc.take_snapshot().traces]
        return sum(size for size in sizes if size < 2_000_000)

    # The scheduler of a LocalCluster runs in this process, so tracemalloc covers it too.
    with Client(cluster) as client:
        tracemalloc.start()
        try:
            results = cluster_module.map_batches_on_cluster(client, len, proteins, residues=1)
            assert sum(results) == task_count
            # The scheduler deletes the released tasks asynchronously.
            deadline = time.monotonic() + 10
            while measure_retained_bytes() >= max_bytes and time.monotonic() < deadline:
                client.submit(int, pure=False).result()
                time.sleep(0.2)
            assert measure_retained_bytes() < max_bytes
        finally:
            tracemalloc.stop()


def test_workers_read_shards_and_write_dataset(run, proteins, cluster):
    Path("more.fasta").write_text(format_fasta({"p53": P53, "bad": "MK?", "last": "MKV"}))
    result = predict_on_cluster(run, cluster, "more.fasta", "-f", "dataset", "-o", "scores")
    assert result.status == 1
    assert "'bad'" in result.err
    assert pyarrow.parquet.read_table("scores")["id"].to_pylist() == [*proteins, "p53", "last"]


def test_tasks_of_killed_worker_are_recomputed(run, proteins, cluster, monkeypatch):
    worker_pid = cluster.workers[0].pid
    record_submissions(monkeypatch, 15, lambda: os.kill(worker_pid, signal.SIGKILL))
    result = predict_on_cluster(run, cluster, "-f", "caid")
    assert result.status == 0
    assert result.out == run("predict", "proteins.fasta", "-f", "caid").out
    assert cluster.workers[0].pid != worker_pid


def test_scheduler_disconnect_exits_with_error(run, proteins, monkeypatch):
    Path("out.caid").write_text("earlier")
    monkeypatch.setattr(cluster_module, "CONNECT_TIMEOUT_SECONDS", 1)
    with start_cluster(1) as cluster:
        record_submissions(monkeypatch, 15, cluster.close)
        result = predict_on_cluster(run, cluster, "-o", "out.caid")
    assert result.status == 1
    assert "Dask scheduler is lost" in result.err.splitlines()[-1]
    assert Path("out.caid").read_text() == "earlier"


def test_unreachable_scheduler_exits_with_error(run, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{bound_socket.getsockname()[1]}"
        result = run("predict", "--sequence", P53, "--scheduler", address)
    assert (result.status, result.out) == (1, "")
    (message,) = result.err.splitlines()
    assert "cannot reach" in message
