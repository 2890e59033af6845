"""The folder of backups: Apache's layout, and empty files that Apache's jobs ignore."""
import json
import math
import re

from chains import Backup, History, Refusal

METADATA = ".kudu-metadata.json"
CLUSTER_MARK = ".kudu-cluster-"
DROPPED_MARK = ".dropped-"
EXPIRED_MARK = ".expired-"
TABLE_FOLDER = re.compile(r"([0-9a-f]{32})-.*")


class Location:
    """Reads and changes the folder through files, which has list, read, touch and delete."""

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
        self.files.touch(f"{self.root}/{CLUSTER_MARK}{cluster_id}")

    def _entries(self, table_id):
        return [(name, f"{folder}/{name}") for folder in self.folders.get(table_id, []) for name in self.files.list(folder)]

    def backups(self, table_id):
        return list(filter(None, (self.read(path) for name, path in self._entries(table_id) if name.isdigit())))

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
            self.files.touch(f"{self.folders[table_id][0]}/{prefix}{time}")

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
