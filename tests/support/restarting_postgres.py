"""A PostgreSQL server of a test's own, which it may crash."""

import contextlib
import os
from pathlib import Path

import pg8000.dbapi
from launches import Site, postgres
from serve import running

from support.databases.postgres import Postgres
from support.served import eventually


class RestartingPostgres(Postgres):
    def __init__(self, work, home):
        super().__init__(work)
        conda = Path(os.environ["HAUL_TEST_PROGRAMS"].split(":")[0]).parent
        self._site = Site(conda, Path(), Path(), home, self.password)
        self._launch = postgres(self._site)
        self.port = self._launch.port
        self._running = contextlib.ExitStack()

    def crash_and_restart(self):
        """It stops without a checkpoint, and so recovers from its log."""
        self._running.close()
        self._running.enter_context(running(self._launch, self._site))
        eventually(self._is_ready)

    def create(self):
        self.crash_and_restart()
        super().create()

    def drop(self):
        self._running.close()

    def _is_ready(self):
        with contextlib.suppress(pg8000.dbapi.Error, OSError):
            self.connect("postgres").close()
            return True
        return False
