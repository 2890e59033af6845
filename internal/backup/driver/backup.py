"""One run of a KuduBackup."""
from chains import Refusal, chains_of, expired, listed, needs_full
from location import Location
from progress import Progress
from restore import STAGING


def back_up(request, kudu, files, now):
    """Backs up each table as of now, and returns that time and a summary."""
    tables = kudu.tables()
    location = Location(files, request["root"])
    location.claim_for(kudu.cluster_id(), set(tables.values()))
    location.note_dropped(set(tables.values()), now)

    names = request.get("tables") or sorted(name for name in tables if not STAGING.search(name))
    failures = {}

    def for_each(names, action):
        """Returns the results by name. One table's failure must not cost the others their backup."""
        results = {}
        for name in names:
            try:
                results[name] = action(name)
            except Exception as error:
                print(f'Cannot back up "{name}": {error}', flush=True)
                # A table that was dropped meanwhile is no longer one of "all".
                if request.get("tables") or name in kudu.tables() or tables[name] in kudu.tables().values():
                    failures[name] = error
        return results

    def survey(name):
        if name not in tables:
            raise Refusal("it does not exist")
        location.check_name(name)
        return kudu.tablets(name)

    def save(name):
        print(f'Backing up "{name}"', flush=True)
        with progress.of(name):
            kind = back_up_table(request, kudu, location, name, tables[name], now)
            note_files(Location(files, request["root"]), tables[name], now)
        return kind

    progress = Progress("tablets", for_each(names, survey), kudu.tasks_finished)
    kinds = for_each(progress.sizes, save)
    if failures:
        name, error = next(iter(failures.items()))
        kind = Refusal if all(isinstance(error, Refusal) for error in failures.values()) else RuntimeError
        # The message may be cut short, so the cause goes before the list.
        others = f". Nor {listed(failures.keys() - {name})}" if len(failures) > 1 else ""
        raise kind(f'Backed up {len(kinds)} of {len(names)} tables, but not "{name}": {error}{others}')

    location.note_run(now, {name: tables[name] for name in kinds})
    full = list(kinds.values()).count("full")
    summary = f"Tables backed up: {full} in full, {len(kinds) - full} incrementally"
    if "retention" in request:
        location = Location(files, request["root"])
        deleted = sum(retain(location, tables[name], now, request["retention"]) for name in names)
        location.forget_expired_runs()
        summary += f". Expired backups deleted: {deleted}"
    return now, summary


def back_up_table(request, kudu, location, name, table_id, now):
    backups = location.backups(table_id)
    if any(backup.end >= now for backup in backups):
        raise RuntimeError("it has a backup from the future. Check the clocks of the nodes")
    if not needs_full(backups, now, request["fullEveryMs"]) and is_sound(location, chains_of(backups)[-1]):
        try:
            kudu.back_up(name, now, full=False)
            return "incremental"
        except RuntimeError as error:
            # Kudu keeps a table's changes for a limited time only. Any other error is not worth a full scan.
            if "ancient history mark" not in str(error):
                raise
            print(f'Kudu no longer has the changes of "{name}" since its last backup, so this one is full.', flush=True)
            Location(location.files, location.root).delete_unfinished(table_id, lambda time: time == now)
    kudu.back_up(name, now, full=True)
    return "full"


def is_sound(location, chain):
    """An incremental backup is only as good as the chain that it continues."""
    for backup in chain:
        if not location.has_file_list(backup) or location.damage(backup):
            print(f"The files of {backup.path} are damaged or not listed, so this backup is full.", flush=True)
            return False
    return True


def note_files(location, table_id, now):
    backup = location.backup_at(table_id, now)
    if not backup:
        # Apache's job goes by the name.
        raise RuntimeError("another table has taken its name during the run")
    location.note_files(backup)


def retain(location, table_id, now, retention):
    backups = location.backups(table_id)
    if not any(backup.end == now for backup in backups):
        return 0
    gone = expired(backups, now, retention.get("chains", 0), retention.get("days", 0))
    if gone:
        location.note_expired(table_id, min(backup.end for backup in gone))
    for backup in gone:
        print(f"Deleting {backup.path}", flush=True)
        location.delete(backup)
    newest_full = chains_of(backups)[-1][0]
    location.delete_unfinished(table_id, lambda time: time < newest_full.end)
    return len(gone)
