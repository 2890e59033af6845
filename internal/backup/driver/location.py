"""The folder of backups: Apache's layout, and two kinds of empty files that Apache's jobs ignore."""
import json
import re

from chains import Backup, Refusal

METADATA = ".kudu-metadata.json"
CLUSTER_MARK = ".kudu-cluster-"
DROPPED_MARK = ".dropped-"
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

    def dropped_at(self):
        """Maps the ID of each dropped table to the first run that missed it."""
        return {table_id: int(name[len(DROPPED_MARK):])
                for table_id in self.folders for name, _ in self._entries(table_id) if name.startswith(DROPPED_MARK)}

    def note_dropped(self, table_ids, now):
        for table_id, folders in self.folders.items():
            marks = [path for name, path in self._entries(table_id) if name.startswith(DROPPED_MARK)]
            if table_id in table_ids:
                # A soft-deleted table can be recalled.
                for mark in marks:
                    self.files.delete(mark)
            elif not marks:
                self.files.touch(f"{folders[0]}/{DROPPED_MARK}{now}")
