"""Decisions about chains of backups. Nothing here does I/O."""
from collections import namedtuple

DAY_MS = 24 * 3600 * 1000

# One finished backup of one table. A full one starts at 0, and an incremental one where its base ends.
Backup = namedtuple("Backup", "table_id name start end path")
# One table's backups, the first run that missed it, and the oldest backup that retention took. Either time may be infinity.
History = namedtuple("History", "backups dropped_at expired_from")


class Refusal(Exception):
    """A failure that another attempt would not mend."""


def chains_of(backups):
    """Groups one table's backups by their full one. Chains and their members are oldest first.

    An incremental backup whose base is missing belongs to no chain.
    """
    chains, ending_at = [], {}
    for backup in sorted(backups, key=lambda backup: backup.end):
        if backup.start == 0:
            chains.append([])
            ending_at[backup.end] = chains[-1]
        elif backup.start in ending_at:
            ending_at[backup.end] = ending_at[backup.start]
        else:
            continue
        ending_at[backup.end].append(backup)
    return chains


def needs_full(backups, now, full_every):
    chains = chains_of(backups)
    # A little slack, or a run that starts a few seconds sooner than last week's would put it off by a whole period.
    return not chains or now - chains[-1][0].end >= full_every - min(full_every // 100, 600000)


def expired(backups, now, keep_chains, keep_days):
    """Returns what retention deletes, in an order that leaves whole chains wherever it is interrupted."""
    chains = chains_of(backups)
    gone = []
    for index, chain in enumerate(chains[:-max(1, keep_chains)]):
        # A chain serves every time up to the next full backup, and longer if it was continued after that.
        serves_until = chains[index + 1][0].end
        if chain[-1].end < serves_until <= now - keep_days * DAY_MS:
            gone += reversed(chain)
    return gone


def restore_path(backups, time):
    """Returns the backups that rebuild one table as of its newest backup at that time, or none."""
    backups = [backup for backup in backups if backup.end <= time]
    if not backups:
        return []
    ending_at = {backup.end: backup for backup in backups}
    path = [ending_at[max(ending_at)]]
    while path[0].start in ending_at and path[0].start < path[0].end:
        path.insert(0, ending_at[path[0].start])
    return path


def choose(histories, wanted, time):
    """Maps each name to restore to its backups.

    As in Apache's job, a name means the table that was last backed up under it. That job would
    pass over a chain that is broken or has expired, and restore older rows in silence.
    """
    by_name, present = {}, set()
    for history in histories:
        path, existed = restore_path(history.backups, time), time < history.dropped_at
        if path:
            name = path[-1].name
            by_name[name] = max(path, by_name.get(name, path), key=lambda path: path[-1].end)
            present |= {name} if existed else set()
        elif history.backups and history.expired_from <= time:
            name = min(history.backups, key=lambda backup: backup.end).name
            if name in wanted or not wanted:
                raise Refusal(f'Retention has deleted the backups that "{name}" had at that time. '
                              "Choose a later pointInTime, or list other tables")
    missing = [name for name in wanted if name not in by_name]
    if missing:
        raise Refusal(f"There is no backup of {listed(missing)} at or before that time. "
                      f"There are backups of: {listed(by_name) or 'no table'}")
    wanted = wanted or sorted(present)
    if not wanted:
        raise Refusal("There is no backup at or before that time. Check storage and pointInTime")
    for name in wanted:
        if by_name[name][0].start != 0:
            raise Refusal(f"The backup that {by_name[name][0].path} builds on is missing. Choose an earlier pointInTime")
    return {name: by_name[name] for name in wanted}


def refuse_lost_backups(histories, wanted, time, run_time, run_tables):
    """Without the newest backup that a run has made, a table would get older rows or be left out, in silence."""
    ends = {table_id: [backup.end for backup in history.backups] for table_id, history in histories.items()}
    lost = [name for name, table_id in run_tables.items()
            if (name in wanted or not wanted) and not any(run_time <= end <= time for end in ends.get(table_id, []))]
    if lost:
        raise Refusal(f"The run at that time backed up {listed(lost)}, but the folder {run_time} or its metadata is gone. "
                      "Put it back, choose another pointInTime, or list other tables")


def listed(names):
    names = sorted(names)
    return ", ".join(f'"{name}"' for name in names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
