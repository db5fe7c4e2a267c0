"""What a run produced."""

from dataclasses import dataclass
from pathlib import Path

from bitextkit.core.errors import counted
from bitextkit.runs.result import Findings


@dataclass(frozen=True, repr=False)
class Run(Findings):
    folder: Path

    def __repr__(self) -> str:
        return (
            f"{counted(len(self.corpus), 'sentence pair')} from {counted(len(self.pairing), 'document pair')}, "
            f"{counted(len(self.leftovers), 'row')} left over, {counted(len(self.lexicon), 'word pair')}. "
            f"See {self.folder / 'report.html'}"
        )
