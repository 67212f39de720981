"""The functions that scripts call: they check the work, open a pool and wait for the result."""

from gnr_core.analysis import Analysis
from gnr_core.comparison import Comparison, Contest, Lineup
from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.execution.compute import Compute, execute
from gnr_core.result import Result


def analyse(
    data: Dataset,
    settings: Settings | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Find a panel and the evidence for it, on `jobs` cores (by default, all) or a Dask cluster."""
    return execute(Analysis(data, settings or Settings()), compute=Compute(jobs, scheduler))


def compare(
    data: Dataset,
    lineup: Lineup | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Compare methods on `jobs` cores (by default, all) or a Dask cluster."""
    return execute(Contest(data, lineup or Lineup()), compute=Compute(jobs, scheduler))
