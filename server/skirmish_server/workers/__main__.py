"""A worker process: runs each job from its standard input, until the server closes that."""

import gc
import os
import pickle
import signal
import sys
import traceback
from collections import OrderedDict
from importlib import import_module
from io import BufferedReader
from threading import Thread
from time import process_time, sleep
from typing import BinaryIO, cast

from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.table.terrain import Table
from skirmish_server.workers.serialization import Payload, deserialize_value, serialize_value
from skirmish_server.workers.workload import GEOMETRY_MODULES

PRELOADED_MODULES = ("skirmish_server.handlers.routes", *GEOMETRY_MODULES)
"""Imported before a worker counts as started, so that no short job waits for them."""

SERVER_POLL_SECONDS = 1
MAX_RETAINED_TABLES = 64
MAX_RETAINED_PIECES = 20_000


def main(niceness: int) -> None:
    # These signals may reach all of the server's processes, and it decides when its workers stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.nice(niceness)
        Thread(target=_exit_with_server, args=[os.getppid()], daemon=True).start()
    job_stream, result_stream = cast(BufferedReader, sys.stdin.buffer), _detach_stdout()
    for module_name in PRELOADED_MODULES:
        import_module(module_name)
    gc.freeze()
    gc.set_threshold(50_000)
    retained_tables: OrderedDict[Table, None] = OrderedDict()
    while job_stream.peek():
        payload, start_time = pickle.load(job_stream), process_time()
        outcome = _run_job(payload, retained_tables)
        pickle.dump((outcome, process_time() - start_time), result_stream)
        result_stream.flush()
        del payload, outcome


def _exit_with_server(server_pid: int) -> None:
    """Exit once the server has been killed, because nothing else would time out a running job."""
    while os.getppid() == server_pid:
        sleep(SERVER_POLL_SECONDS)
    os._exit(1)


def _detach_stdout() -> BinaryIO:
    """Return the pipe to the server, on a descriptor to which not even a C library prints."""
    result_stream = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return result_stream


def _run_job(payload: Payload, retained_tables: OrderedDict[Table, None]) -> Payload:
    """Run the job in `payload`, and return `(result, error)` serialized."""
    try:
        function, args = deserialize_value(payload)
        if args and isinstance(args[0], State) and args[0].table:
            _retain_table(args[0].table, retained_tables)
        return serialize_value((function(*args), None))
    except RefusalError as refusal:
        return serialize_value((None, refusal))
    except Exception as error:
        return _serialize_error(error)


def _serialize_error(error: Exception) -> Payload:
    """Keep the type of `error` if it can be pickled, so that callers catch it as they do inline."""
    traceback_text = "".join(traceback.format_exception(error))
    error.add_note(f"In a worker process:\n{traceback_text}")
    try:
        deserialize_value(outcome := serialize_value((None, error)))
    except Exception:
        return serialize_value((None, RuntimeError(traceback_text)))
    return outcome


def _retain_table(table: Table, retained_tables: OrderedDict[Table, None]) -> None:
    """Keep `table`, and thereby its geometry, alive. Evict the least recently used tables."""
    retained_tables[table] = None
    retained_tables.move_to_end(table)
    while len(retained_tables) > 1 and (
        len(retained_tables) > MAX_RETAINED_TABLES
        or sum(len(retained.terrain) for retained in retained_tables) > MAX_RETAINED_PIECES
    ):
        retained_tables.popitem(last=False)


if __name__ == "__main__":
    main(niceness=int(sys.argv[1]))
