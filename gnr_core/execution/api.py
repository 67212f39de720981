"""The functions that scripts call: they check the work, open a pool and wait for the result."""

from gnr_core.analysis import Analysis
from gnr_core.comparison import Comparison, Contest, Lineup
from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.execution.compute import Compute, execute
from gnr_core.models.model import PanelModel
from gnr_core.prediction.transfer import plan_transfer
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


def transfer(
    model: PanelModel,
    data: Dataset,
    settings: Settings | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Refit a model's genes on samples of known outcome from another assay, with new evidence.

    Of `settings`, what describes the study counts, such as `groups` or `time`, and the `seed`.
    """
    return analyse(*plan_transfer(model, data, settings), jobs=jobs, scheduler=scheduler)


def compare(
    data: Dataset,
    lineup: Lineup | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Compare methods on `jobs` cores (by default, all) or a Dask cluster."""
    return execute(Contest(data, lineup or Lineup()), compute=Compute(jobs, scheduler))
