"""Progress and messages from a running computation."""


class Feedback:
    """Discards everything. The worker's subclass passes it on to QGIS."""

    def progress(self, share: float) -> None:
        """Report the share of the work that is done, from 0 to 1."""

    def info(self, message: str) -> None:
        """Add a line to the log."""

    def warn(self, message: str) -> None:
        """Add a line that the user should not miss."""


SILENT = Feedback()


class Stage(Feedback):
    """One stretch of a longer piece of work."""

    def __init__(self, whole: Feedback, start: float, end: float) -> None:
        self._whole, self._start, self._end = whole, start, end

    def progress(self, share: float) -> None:
        self._whole.progress(self._start + share * (self._end - self._start))
