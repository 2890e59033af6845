"""Says in the log how far a run is. kubectl kudu draws its bar from these lines."""
import contextlib
import threading

PERIOD_SECONDS = 1


class Progress:
    """sizes has each table's tablets or bytes, and finished() returns how many of those all of Spark's tasks have done so far."""

    def __init__(self, unit, sizes, finished):
        self.unit, self.sizes, self.finished = unit, sizes, finished
        self.total, self.tables_done, self.done, self.said = sum(sizes.values()), 0, 0, None
        self._say(0)

    @contextlib.contextmanager
    def of(self, name):
        """Reports on a table while Apache's job, which says nothing, works on it."""
        before, ended = self.finished(), threading.Event()

        def watch():
            while not ended.wait(PERIOD_SECONDS):
                self._say(min(self.finished() - before, self.sizes[name]))

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
        self.tables_done, self.done = self.tables_done + 1, self.done + self.sizes[name]
        self._say(0)

    def _say(self, of_this_table):
        line = f"Progress: {self.tables_done}/{len(self.sizes)} tables, {self.done + of_this_table}/{self.total} {self.unit}\n"
        if line != self.said:
            # One write, so that no line of Spark's gets into it.
            print(line, end="", flush=True)
            self.said = line
