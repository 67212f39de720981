"""The study check: what the numbers are, and which samples are independent.

It goes by the values first and by headings second. It acts on what it finds, and each finding
names the option that changes it.
"""

from gnr_core.study.assay import judge_assay
from gnr_core.study.check import Study, check_study
from gnr_core.study.findings import TOPICS, Finding

__all__ = ["TOPICS", "Finding", "Study", "check_study", "judge_assay"]
