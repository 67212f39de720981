"""What each visitor has on the server. It outlives Streamlit's sessions, which a refresh ends."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gnr_core.analysis import Analysis
from gnr_core.annotation import Annotations
from gnr_core.comparison import Comparison, Contest
from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.execution.background import Background, Job
from gnr_core.execution.duration import Estimate
from gnr_core.execution.job_queue import JobQueue
from gnr_core.execution.local import available_cores
from gnr_core.reading import Upload
from gnr_core.storage.workspace import SavedRun, Workspace
from gnr_ui.server import environment
from gnr_ui.server.inputs import Study
from gnr_ui.server.new_samples import NewSamples


@dataclass(eq=False)
class Visitor:
    """
    Attributes
    ----------
    token
        Whoever has it has everything here.
    choices
        The values of the widgets that the visitor has changed, by key.
    planned
        What the Setup page last showed, with the estimate of its time.
    job, saved
        The analysis that the pages show, and its place on disk.
    annotations
        Of the job's panel, by species and whether offline.
    """

    token: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)
    last_seen: float = 0.0
    study: Study = field(default_factory=Study)
    new_samples: NewSamples = field(default_factory=NewSamples)
    choices: dict[str, Any] = field(default_factory=dict)
    planned: tuple[Analysis, Future[Estimate]] | None = None
    job: Job | None = None
    saved: SavedRun | None = None
    comparison: Background[Comparison] | None = None
    annotations: dict[tuple[str, bool], Annotations] = field(default_factory=dict)

    lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    @cached_property
    def workspace(self) -> Workspace:
        return environment.workspace_of(self.token)

    def analysis_of(self, data: Dataset, settings: Settings) -> Analysis:
        return Analysis(data, settings)

    def show(self, saved: SavedRun | None, job: Job | None) -> None:
        self.saved, self.job, self.annotations = saved, job, {}

    @property
    def n_bytes(self) -> int:
        """The uploads and matrices that the visitor holds in memory."""
        studies = [self.study, self.new_samples.study]
        files = [file for each in studies for file in (each.matrix, each.sheet)]
        work = [each.analysis for each in (self.job, self.comparison) if each]
        held = {each.data for each in (*studies, *work, *(self.planned or ())[:1])}
        uploads = sum(len(file.content) for file in files if isinstance(file, Upload))
        return uploads + sum(data.values.nbytes for data in held if data)

    @property
    def comparing(self) -> bool:
        return self.comparison is not None and self.comparison.running

    @property
    def busy(self) -> bool:
        return self.comparing or (self.job is not None and self.job.running)

    @property
    def empty(self) -> bool:
        has = self.study.matrix or self.study.sheet or self.job or self.comparison
        return not has and self.new_samples.empty


class Registry:
    """Visitors by token, bounded in number, age and memory. Safe to use from any thread.

    A visitor who is forgotten keeps their saved runs, and their token still leads to them.
    """

    def __init__(
        self,
        *,
        most_visitors: int = 50,
        most_bytes: int = 4 << 30,
        most_jobs: int = 20,
        idle_seconds: float = 24 * 3600,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._most_visitors, self._most_bytes, self._most_jobs = (
            most_visitors,
            most_bytes,
            most_jobs,
        )
        self._idle_seconds, self._clock = idle_seconds, clock
        self._lock = threading.Lock()
        self._visitors: dict[str, Visitor] = {}
        self._queue = JobQueue(available_cores())

    def admit(self, token: str | None, *, vouched: bool = False) -> Visitor:
        """The token's visitor, or a new one. A token that was never given out is not adopted,
        unless it is `vouched` for by a sign-in."""
        with self._lock:
            visitor = self._visitors.pop(token or "", None)
            if visitor is None:
                visitor = (
                    Visitor(token)
                    if token and (vouched or environment.is_known(token))
                    else Visitor()
                )
            visitor.last_seen = self._clock()
            self._evict(visitor)
            self._visitors[visitor.token] = visitor
            return visitor

    def start(self, visitor: Visitor, analysis: Analysis) -> None:
        """Save the analysis as a new run, and start it or queue it."""
        with self._turn_of(visitor):
            self._run(visitor, visitor.workspace.add(analysis.data, analysis.settings), analysis)

    def resume(self, visitor: Visitor, run: SavedRun) -> None:
        with self._turn_of(visitor):
            self._run(visitor, run, visitor.analysis_of(run.data(), run.plan().settings))

    def reopen(self, visitor: Visitor, run: SavedRun) -> None:
        with visitor.lock:
            _require_idle(visitor)
            result = run.result()
            visitor.show(run, Job(visitor.analysis_of(run.data(), result.settings), result))

    def delete(self, visitor: Visitor, run: SavedRun) -> None:
        """The data also leaves memory, unless another run was made from it."""
        with visitor.lock:
            if visitor.saved == run:
                _require_idle(visitor)
                visitor.show(None, None)
            data_hash = run.card().data_hash
            run.delete()
            others = {other.card().data_hash for other in visitor.workspace.runs()}
            if (data := visitor.study.data) and data.fingerprint == data_hash not in others:
                visitor.study, visitor.planned = Study(), None

    def compare(self, visitor: Visitor, contest: Contest) -> None:
        """Run the comparison in place of the visitor's last one."""
        with self._turn_of(visitor):
            visitor.comparison = Background(contest).start(environment.compute(), queue=self._queue)

    def stop_all(self) -> None:
        """Python would otherwise wait for every task of a stage before it exits."""
        with self._lock:
            jobs = [job for each in self._visitors.values() for job in (each.job, each.comparison)]
        for job in filter(None, jobs):
            job.stop()
        for job in filter(None, jobs):
            job.wait(2)

    def _run(self, visitor: Visitor, run: SavedRun, analysis: Analysis) -> None:
        job = Job(analysis).start(
            environment.compute(), run.journal(), queue=self._queue, save=run.save
        )
        visitor.show(run, job)

    @contextmanager
    def _turn_of(self, visitor: Visitor) -> Iterator[None]:
        """Holds the visitor's own lock, so that saving their data delays nobody else."""
        with visitor.lock:
            _require_idle(visitor)
            with self._lock:
                if sum(each.busy for each in self._visitors.values()) >= self._most_jobs:
                    raise InputError("The server's queue is full. Try again in a while.")
            yield

    def _evict(self, arriving: Visitor) -> None:
        """Make room. Those with nothing to lose go first, and a running job never."""
        n_bytes = arriving.n_bytes + sum(visitor.n_bytes for visitor in self._visitors.values())
        idle = [visitor for visitor in self._visitors.values() if not visitor.busy]
        for visitor in sorted(idle, key=lambda each: (not each.empty, each.last_seen)):
            if (
                len(self._visitors) >= self._most_visitors
                or (visitor.n_bytes and n_bytes > self._most_bytes)
                or arriving.last_seen - visitor.last_seen > self._idle_seconds
            ):
                n_bytes -= self._visitors.pop(visitor.token).n_bytes


def _require_idle(visitor: Visitor) -> None:
    if visitor.comparing:
        raise InputError("Your comparison is still running. Stop it on the Compare page.")
    if visitor.busy:
        raise InputError("Your last analysis is still running. Stop it on the Run page.")


REGISTRY = Registry()
