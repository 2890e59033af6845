"""The folder of backups: Apache's layout, and files of our own that Apache's jobs ignore."""
import json
import math
import re
from urllib.parse import quote_plus

from chains import Backup, History, Refusal

METADATA = ".kudu-metadata.json"
# Apache's job restores whatever it finds, so these two say what there should be.
FILE_LIST = ".kudu-files.json"
RUNS = ".kudu-runs"
CLUSTER_MARK = ".kudu-cluster-"
DROPPED_MARK = ".dropped-"
EXPIRED_MARK = ".expired-"
TABLE_FOLDER = re.compile(r"([0-9a-f]{32})-.*")
# File systems allow a folder's name 255 bytes. Apache's job makes it of the table's ID, a hyphen and its encoded name.
LONGEST_NAME = 255 - 33


class Location:
    """Reads and changes the folder through files, which has list, read, write and delete."""

    def __init__(self, files, root):
        self.files, self.root = files, root
        self.cluster_ids, self.folders = [], {}
        for name in files.list(root):
            if name.startswith(CLUSTER_MARK):
                self.cluster_ids.append(name[len(CLUSTER_MARK):])
            elif TABLE_FOLDER.fullmatch(name):
                # A table that was renamed has a folder for each name.
                self.folders.setdefault(name[:32], []).append(f"{root}/{name}")

    def claim_for(self, cluster_id, table_ids):
        """A restore goes by table name, so it would mix up the backups of two clusters."""
        if self.cluster_ids == [cluster_id]:
            return
        if self.cluster_ids or (self.folders and not self.folders.keys() & table_ids):
            raise Refusal("The location holds the backups of another Kudu cluster, or of an earlier one with this name. "
                          "They are untouched. Create a KuduBackup with another storage.path")
        self.files.write(f"{self.root}/{CLUSTER_MARK}{cluster_id}")

    def check_name(self, name):
        # As in Java's URLEncoder.
        length = len(quote_plus(name, safe="*").replace("~", "%7E"))
        if self.root.startswith("file:") and length > LONGEST_NAME:
            raise Refusal(f"its name has {length} bytes when URL-encoded, and Apache's job names a folder after it, "
                          f"which on a claim leaves room for {LONGEST_NAME}. Give the table a shorter name, or back it up to S3")

    def _entries(self, table_id):
        return [(name, f"{folder}/{name}") for folder in self.folders.get(table_id, []) for name in self.files.list(folder)]

    def backups(self, table_id):
        return list(filter(None, (self.read(path) for name, path in self._entries(table_id) if name.isdigit())))

    def backup_at(self, table_id, time):
        return next(filter(None, (self.read(f"{folder}/{time}") for folder in self.folders.get(table_id, []))), None)

    def read(self, path):
        """Returns None for a backup that was never finished."""
        text = self.files.read(f"{path}/{METADATA}")
        if text is None:
            return None
        try:
            fields = json.loads(text)
            return Backup(fields["tableId"], fields["tableName"], int(fields.get("fromMs", 0)), int(fields["toMs"]), path)
        except (ValueError, KeyError):
            raise Refusal(f"{path}/{METADATA} is damaged. Move its folder out of the location") from None

    def _data_files(self, backup):
        # Spark reads all but these.
        return {name: size for name, size in self.files.list(backup.path).items() if not name.startswith((".", "_"))}

    def size(self, backup):
        return sum(self._data_files(backup).values())

    def note_files(self, backup):
        self.files.write(f"{backup.path}/{FILE_LIST}", json.dumps(self._data_files(backup)))

    def has_file_list(self, backup):
        return self.files.read(f"{backup.path}/{FILE_LIST}") is not None

    def damage(self, backup):
        """Names a file that is not as it was written. It is None if there is none, or no list to tell by."""
        text = self.files.read(f"{backup.path}/{FILE_LIST}")
        if text is None:
            return None
        try:
            changed = json.loads(text).items() ^ self._data_files(backup).items()
        except ValueError:
            return f"{backup.path}/{FILE_LIST}"
        return f"{backup.path}/{min(changed)[0]}" if changed else None

    def _run_times(self):
        return [int(name) for name in self.files.list(f"{self.root}/{RUNS}") if name.isdigit()]

    def note_run(self, time, tables):
        self.files.write(f"{self.root}/{RUNS}/{time}", json.dumps(tables))

    def last_run(self, time):
        """Returns the last good run at or before that time: its own time, and its tables' IDs by name."""
        run = max((run for run in self._run_times() if run <= time), default=0)
        path = f"{self.root}/{RUNS}/{run}"
        try:
            return run, json.loads(self.files.read(path)) if run else {}
        except ValueError:
            raise Refusal(f"{path} is damaged. Delete it") from None

    def forget_expired_runs(self):
        oldest = min((int(name) for table_id in self.folders for name, _ in self._entries(table_id) if name.isdigit()), default=0)
        for run in self._run_times():
            if run < oldest:
                self.files.delete(f"{self.root}/{RUNS}/{run}")

    def delete(self, backup):
        # Without its metadata a half-deleted backup is never restored.
        self.files.delete(f"{backup.path}/{METADATA}")
        self.files.delete(backup.path)

    def delete_unfinished(self, table_id, chosen):
        """Deletes what failed runs left, where chosen accepts the run's time."""
        for name, path in self._entries(table_id):
            if name.isdigit() and chosen(int(name)) and not self.read(path):
                self.files.delete(path)

    def _marks(self, table_id, prefix):
        return {int(name[len(prefix):]): path for name, path in self._entries(table_id) if name.startswith(prefix)}

    def _mark_once(self, table_id, prefix, time):
        if not self._marks(table_id, prefix):
            self.files.write(f"{self.folders[table_id][0]}/{prefix}{time}")

    def history(self, table_id):
        dropped, expired = (min(self._marks(table_id, prefix), default=math.inf) for prefix in (DROPPED_MARK, EXPIRED_MARK))
        return History(self.backups(table_id), dropped, expired)

    def note_expired(self, table_id, time):
        self._mark_once(table_id, EXPIRED_MARK, time)

    def note_dropped(self, table_ids, now):
        for table_id in self.folders:
            if table_id in table_ids:
                # A soft-deleted table can be recalled.
                for mark in self._marks(table_id, DROPPED_MARK).values():
                    self.files.delete(mark)
            else:
                self._mark_once(table_id, DROPPED_MARK, now)
