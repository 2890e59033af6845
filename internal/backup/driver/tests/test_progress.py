"""The lines that kubectl kudu draws its bar from."""
import contextlib
import io
import threading
import unittest
from unittest import mock

from progress import Progress


class Lines(unittest.TestCase):
    @mock.patch("progress.PERIOD_SECONDS", 0.001)
    def test_a_table_counts_only_its_own_tasks_and_never_more_than_its_size(self):
        readings, all_read, log = iter([100, 101, 101, 109]), threading.Event(), io.StringIO()

        def finished():
            return next(readings, None) or all_read.set() or 109

        with contextlib.redirect_stdout(log):
            progress = Progress("tablets", {"a": 4, "b": 2}, finished)
            with progress.of("a"):
                all_read.wait()
            with self.assertRaises(RuntimeError), progress.of("b"):
                raise RuntimeError
        self.assertEqual([f"Progress: {tables}/2 tables, {tablets}/6 tablets" for tables, tablets in ((0, 0), (0, 1), (0, 4), (1, 4))],
                         log.getvalue().splitlines())
