"""Gives each job a fresh process. So a crash of clang costs one result, and a job that is outdated ends at once."""

import asyncio
import multiprocessing
import multiprocessing.forkserver
import os
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from ascinterp.children import end_with_parent
from ascinterp.errors import UsageError

T = TypeVar("T")
MOST_SECONDS = 120

_context = multiprocessing.get_context("forkserver")
_seats = asyncio.Semaphore(os.cpu_count() or 1)


class NoResult(Exception):
    """Its message is for the user."""


def start() -> None:
    """Returns at once. The first job waits until the process that workers are forked from is ready."""
    os.environ["PYTHONSAFEPATH"] = "1"  # or that process would import a module of the user's from the working directory
    _context.set_forkserver_preload(["ascinterp.editor.warm", __name__])
    multiprocessing.forkserver.ensure_running()


async def in_worker(function: Callable[..., T], *arguments: Any) -> T:
    """Cancelling this ends the process."""
    async with _seats:
        ours, theirs = _context.Pipe(duplex=False)
        process = _context.Process(target=_work, args=(theirs, function, arguments), daemon=True)
        with ours:
            with theirs:
                process.start()
            try:
                result: T | NoResult = await _received(ours)
            finally:
                process.kill()
    if isinstance(result, NoResult):
        raise result
    return result


async def _received(connection: Connection) -> Any:
    loop, is_ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(connection.fileno(), is_ready.set)
    try:
        await asyncio.wait_for(is_ready.wait(), MOST_SECONDS)
        return connection.recv()
    except TimeoutError:
        return NoResult(f"lint took more than {MOST_SECONDS} seconds; `ascinterp lint` has no such limit")
    except EOFError:
        return NoResult("the C++ front end crashed on this text")
    finally:
        loop.remove_reader(connection.fileno())


def _work(connection: Connection, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    end_with_parent()
    try:
        connection.send(function(*arguments))
    except (UsageError, OSError) as error:
        connection.send(NoResult(str(error)))
    except Exception as error:
        connection.send(NoResult(f"ascinterp itself failed, with {error!r}; please report it"))
