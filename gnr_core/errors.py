"""The exceptions that users are meant to read."""

from collections.abc import Sequence

from gnr_core.phrases import listed

NO_MEMORY = (
    "There is not enough memory for data of this size. Close other programs, leave out genes or "
    "samples, or use a machine with more memory."
)


class InputError(ValueError):
    """Data or settings cannot be used. The message names the file, the place and the remedy.

    Parameters
    ----------
    options
        What settles it, by the names of the Python API: fields of `Settings` or `ReadOptions`, or
        keywords of the function that was called. The command and the pages each word them.
    """

    def __init__(self, problem: str, *options: str) -> None:
        super().__init__(problem, *options)
        self.problem = problem
        self.options = options

    def __str__(self) -> str:
        return self.problem


class AmbiguityError(InputError):
    """The data can be taken in several ways: set `option` to one of `choices`."""

    def __init__(self, problem: str, option: str, choices: Sequence[str], *others: str) -> None:
        super().__init__(problem, option, *others)
        self.option = option
        self.choices = tuple(choices)
        self.args = (problem, option, self.choices, *others)

    def __str__(self) -> str:
        return f"{self.problem} Choose from: {listed(self.choices, 20)}."
