"""The driver's decisions, against a dictionary for the storage and another for Kudu."""
import json
import random
import unittest

from backup import back_up
from chains import DAY_MS, Backup, Refusal, expired, needs_full, restore_path
from location import FILE_LIST, METADATA, Location
from restore import restore

A, B = "a" * 32, "b" * 32
OWN, FOREIGN = "0" * 12, "1" * 12


class Files(dict):
    def list(self, folder):
        return {path[len(folder) + 1:].split("/")[0]: len(text) for path, text in self.items() if path.startswith(folder + "/")}

    read = dict.get

    def write(self, path, text=""):
        self[path] = text

    def delete(self, gone):
        for path in [path for path in self if (path + "/").startswith(gone + "/")]:
            del self[path]


class Kudu:
    def __init__(self, files, **tables):
        self.files, self.names, self.errors, self.id, self.after_restore = files, tables, {}, "cluster", lambda: None

    def cluster_id(self):
        return self.id

    def tables(self):
        return dict(self.names)

    def tablets(self, name):
        return 3

    def tasks_finished(self):
        return 0

    bytes_read = tasks_finished

    def back_up(self, name, time, full):
        table_id = self.names[name]
        start = 0 if full else max(backup.end for backup in Location(self.files, "/r").backups(table_id))
        path = f"/r/{table_id}-{name}/{time}"
        if self.files.list(path):
            raise RuntimeError("path exists")
        self.files.write(path + "/part", "rows")
        if (name, full) in self.errors:
            raise RuntimeError(self.errors[name, full])
        self.files[f"{path}/{METADATA}"] = json.dumps({"tableId": table_id, "tableName": name, "fromMs": str(start), "toMs": str(time)})

    def restored_name(self, name, suffix):
        return name + suffix

    def restore(self, name, time, suffix):
        self.names[name + suffix] = f"{name}@{time}"
        if name in self.errors:
            raise RuntimeError(self.errors[name])
        self.after_restore()
        return name + suffix

    def rename(self, name, new_name):
        if new_name in self.names:
            raise RuntimeError("already present")
        self.names[new_name] = self.names.pop(name)

    def drop(self, name):
        del self.names[name]


class Retention(unittest.TestCase):
    def test_every_promised_time_stays_restorable_wherever_deletion_stops(self):
        draw, deleted = random.Random(1), 0
        for _ in range(2000):
            backups = []
            for end in sorted(draw.sample(range(1, 40), draw.randint(1, 12))):
                # Another job may have forked a chain.
                base = draw.choice([None, *backups[-2:], *backups[-1:]])
                backups.append(Backup(A, "t", base.end if base else 0, end * DAY_MS, end))
            now, chains, days = 40 * DAY_MS, draw.randint(0, 3), draw.randint(0, 30)
            left = list(backups)
            for backup in expired(backups, now, chains, days):
                left.remove(backup)
                deleted += 1
                self.assertTrue(all(restore_path(left, other.end)[0].start == 0 for other in left))
            for time in range(now - days * DAY_MS, now + 1, DAY_MS):
                self.assertEqual(restore_path(backups, time), restore_path(left, time))
            for full in [backup for backup in backups if backup.start == 0][-max(chains, 1):]:
                self.assertIn(full, left)
        self.assertGreater(deleted, 1000)

    def test_a_weekly_full_backup_is_not_put_off_by_a_few_seconds(self):
        backups = [Backup(A, "t", 0, 5000, "")]
        self.assertTrue(needs_full(backups, 7 * DAY_MS, 7 * DAY_MS))
        self.assertFalse(needs_full(backups, 7 * DAY_MS - 3600000, 7 * DAY_MS))


class Runs(unittest.TestCase):
    def setUp(self):
        self.files = Files()
        self.kudu, self.target = Kudu(self.files, a=A, b=B), Kudu(self.files)
        self.back_up(10)

    def back_up(self, now, **request):
        return back_up({"root": "/r", "fullEveryMs": 100, **request}, self.kudu, self.files, now)[1]

    def restore(self, **request):
        restore({"root": "/r", "id": OWN, **request}, self.target, self.files, 1000)
        return self.target.names

    def times(self, table_id):
        return sorted(backup.end for backup in Location(self.files, "/r").backups(table_id))

    def test_a_failed_run_backs_up_the_other_tables_and_expires_nothing(self):
        self.kudu.errors["a", True] = "timed out"
        with self.assertRaisesRegex(RuntimeError, 'Backed up 1 of 2 tables, but not "a".*timed out'):
            self.back_up(200, retention={"chains": 1})
        self.assertEqual(([10], [10, 200]), (self.times(A), self.times(B)))
        self.kudu.errors.clear()
        self.back_up(400, retention={"chains": 1})
        self.assertEqual([".expired-10", "400"], sorted(self.files.list(f"/r/{A}-a")))
        self.assertEqual(["400"], list(self.files.list("/r/.kudu-runs")))

    def test_only_a_claim_refuses_a_long_name_and_counts_it_as_java_does(self):
        claim = Location(self.files, "file:///backups")
        for name in ("表" * 24 + "abcdef", "* " * 111, "~" * 74):
            claim.check_name(name)
            Location(self.files, "s3a://bucket").check_name(name + "a")
            with self.assertRaisesRegex(Refusal, "223 bytes"):
                claim.check_name(name + "a")

    def test_lost_history_starts_a_new_chain(self):
        self.kudu.errors["a", False] = "earlier than the ancient history mark"
        self.assertIn("1 in full, 1 incrementally", self.back_up(20))

    def test_retention_spares_a_dropped_table_though_its_name_is_used_again(self):
        self.kudu.names["a"] = "c" * 32
        for now in (200, 400):
            self.back_up(now, retention={"chains": 1})
        self.assertEqual([10], self.times(A))
        self.assertEqual({"a": "a@10"}, self.restore(tables=["a"], pointInTimeMs=199))

    def test_another_cluster_is_refused_with_or_without_the_mark(self):
        self.kudu.id, self.kudu.names = "other", {"a": "c" * 32}
        for _ in range(2):
            before = dict(self.files)
            with self.assertRaisesRegex(Refusal, "another Kudu cluster"):
                self.back_up(20)
            self.assertEqual(before, self.files)
            self.files.delete("/r/.kudu-cluster-cluster")

    def test_all_tables_are_those_of_that_time_under_the_names_of_that_time(self):
        self.kudu.names = {"renamed": A}
        self.assertIn("1 incrementally", self.back_up(20))
        self.assertEqual({"renamed": "renamed@20"}, self.restore())
        self.target.names = {}
        self.assertEqual({"a": "a@10", "b": "b@10"}, self.restore(pointInTimeMs=19))

    def test_a_time_that_has_expired_for_one_table_is_refused(self):
        self.back_up(200, tables=["a"], retention={"chains": 1})
        with self.assertRaisesRegex(Refusal, 'Retention has deleted the backups that "a" had'):
            self.restore(pointInTimeMs=100)
        self.assertEqual({"b": "b@10"}, self.restore(pointInTimeMs=100, tables=["b"]))

    def test_a_broken_chain_is_refused(self):
        for now in (20, 30):
            self.back_up(now)
        self.files.delete(f"/r/{A}-a/20")
        with self.assertRaisesRegex(Refusal, "builds on is missing"):
            self.restore()

    def test_a_file_that_is_missing_cut_short_or_foreign_is_refused_and_ends_its_chain(self):
        for damage in (lambda: self.files.delete(f"/r/{A}-a/10/part"), lambda: self.files.write(f"/r/{A}-a/10/part", "ro"),
                       lambda: self.files.write(f"/r/{A}-a/10/part2"), lambda: self.files.write(f"/r/{A}-a/10/{FILE_LIST}")):
            self.setUp()
            self.back_up(20)
            damage()
            self.target.errors["a"] = "it must not begin"
            with self.assertRaisesRegex(Refusal, f'"a" is damaged: /r/{A}-a/10/'):
                self.restore()
            self.target.errors.clear()
            self.assertIn("1 in full, 1 incrementally", self.back_up(30))
            self.assertEqual({"a": "a@30", "b": "b@30"}, self.restore())

    def test_a_file_that_goes_during_the_restore_yields_no_table(self):
        self.target.after_restore = lambda: self.files.delete(f"/r/{B}-b/10/part")
        with self.assertRaisesRegex(Refusal, '"b" is damaged'):
            self.restore()
        self.assertEqual({}, self.target.names)

    def test_a_lost_newest_backup_or_table_is_refused(self):
        self.back_up(20)
        for lost in (f"/r/{A}-a/20", f"/r/{A}-a"):
            self.files.delete(lost)
            with self.assertRaisesRegex(Refusal, 'backed up "a", but the folder 20'):
                self.restore()
        self.assertEqual({"b": "b@20"}, self.restore(tables=["b"]))

    def test_the_folder_of_a_dropped_table_may_be_deleted(self):
        del self.kudu.names["a"]
        self.back_up(20)
        self.files.delete(f"/r/{A}-a")
        self.assertEqual({"b": "b@20"}, self.restore())

    def test_a_backup_by_apaches_job_alone_is_restored_and_said_to_be_unchecked(self):
        self.kudu.back_up("a", 20, full=False)
        summary = restore({"root": "/r", "id": OWN}, self.target, self.files, 1000)[1]
        self.assertRegex(summary, 'Not checked for missing files.*: "a"$')
        self.assertEqual({"a": "a@20", "b": "b@10"}, self.target.names)

    def test_a_table_that_loses_its_name_during_the_run_fails_it(self):
        back_up_table = self.kudu.back_up

        def swap_first(name, time, full):
            self.kudu.names.update(a="c" * 32, old=A)
            back_up_table(name, time, True)

        self.kudu.back_up = swap_first
        with self.assertRaisesRegex(RuntimeError, 'but not "a".*taken its name'):
            self.back_up(20)

    def test_a_failed_restore_leaves_nothing_and_drops_only_its_own_tables(self):
        others = {"mine": "x", f"a_restoring_{FOREIGN}_0": "y"}
        self.target.names, self.target.errors = {**others, f"a_restoring_{OWN}_7": "killed"}, {"b": "no room"}
        with self.assertRaisesRegex(RuntimeError, "no room"):
            self.restore()
        self.assertEqual(others, self.target.names)
        self.target.errors.clear()
        self.assertEqual({**others, "a": "a@10", "b": "b@10"}, self.restore())

    def test_a_table_that_appears_during_the_restore_is_kept(self):
        self.target.after_restore = lambda: self.target.names.update(b="theirs")
        with self.assertRaisesRegex(Refusal, 'Cannot name a table "b".*skipExisting'):
            self.restore()
        self.assertEqual({"a": "a@10", "b": "theirs"}, self.restore(skipExisting=True))

    def test_a_backup_that_is_deleted_during_the_restore_yields_no_table(self):
        self.target.after_restore = lambda: self.files.delete(f"/r/{A}-a/10/{METADATA}")
        with self.assertRaisesRegex(Refusal, "was deleted during"):
            self.restore()
        self.assertEqual({}, self.target.names)

    def test_bad_requests_are_refused(self):
        for request, words in (({"tables": ["c"]}, 'no backup of "c"'), ({"pointInTimeMs": 9}, "no backup at or before"),
                               ({"rename": {"a": "b"}}, "Several tables"), ({"rename": {"c": "d"}}, "rename lists")):
            with self.assertRaisesRegex(Refusal, words):
                self.restore(**request)
