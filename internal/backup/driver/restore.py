"""One attempt at a KuduRestore.

Rows go into staging tables, which get their real names once all are complete. Kudu refuses a
rename onto a name that is taken, so nothing is overwritten, and a failure blocks no later attempt.
"""
import re

from chains import Refusal, choose, listed, refuse_lost_backups
from location import Location
from progress import Progress

# The digits come from the KuduRestore's UID, which proves whose table it is.
STAGING = re.compile(r"_restoring_([0-9a-f]{12})_[0-9]+$")


def restore(request, kudu, files, now):
    """Returns the time of the newest backup that was restored, and a summary."""
    drop_staging(kudu, request["id"])
    time = request.get("pointInTimeMs", now)
    location = Location(files, request["root"])
    histories = {table_id: location.history(table_id) for table_id in location.folders}
    paths = choose(histories.values(), request.get("tables", []), time)
    refuse_lost_backups(histories, request.get("tables", []), time, *location.last_run(time))
    targets = free_targets(request, kudu, paths)
    refuse_damage(location, paths, targets)
    try:
        staged = stage(request, kudu, location, {name: paths[name] for name in targets})
        refuse_damage(location, paths, targets)
        publish(kudu, staged, targets)
    finally:
        drop_staging(kudu, request["id"])
    summary = f"Restored {listed(targets.values()) or 'no table'}"
    if len(targets) < len(paths):
        summary += f". Left out, as their names are taken: {listed(paths.keys() - targets.keys())}"
    unchecked = [name for name in targets if not all(map(location.has_file_list, paths[name]))]
    if unchecked:
        summary += f". Not checked for missing files, as their backups have no list: {listed(unchecked)}"
    return max(path[-1].end for path in paths.values()), summary


def stage(request, kudu, location, paths):
    """Returns the names of the staging tables."""
    progress = Progress("bytes", {name: sum(map(location.size, path)) for name, path in paths.items()}, kudu.bytes_read)
    staged = {}
    # If Kudu finds a name too long, it does so before hours are spent on the others.
    for index, name in enumerate(sorted(paths, key=lambda name: -len(kudu.restored_name(name, "").encode()))):
        suffix = f"_restoring_{request['id']}_{index}"
        try:
            with progress.of(name):
                staged[name] = kudu.restore(name, paths[name][-1].end, suffix)
        except RuntimeError as error:
            if "longer than maximum permitted length" not in str(error):
                raise
            raise Refusal(f"A table's name is {len(suffix)} bytes longer while it is restored, and Kudu refuses that. Raise the "
                          f"flag max_identifier_length in the cluster's master.flags, and run this again. {error}") from None
    return staged


def refuse_damage(location, paths, names):
    for name in names:
        for backup in paths[name]:
            if not location.read(backup.path):
                raise Refusal(f'A backup of "{name}" was deleted during the restore. Choose a later pointInTime')
            file = location.damage(backup)
            if file:
                raise Refusal(f'A backup of "{name}" is damaged: {file} was removed, changed or added. '
                              "Mend that, choose another pointInTime, or list other tables")


def free_targets(request, kudu, names):
    """Maps the names in the backup to those to create."""
    renames = request.get("rename", {})
    unknown = renames.keys() - names
    if unknown:
        raise Refusal(f"rename lists {listed(unknown)}, which the restore does not include")
    targets = {name: renames.get(name) or kudu.restored_name(name, request.get("tableSuffix", "")) for name in names}
    wanted = list(targets.values())
    twice = {target for target in wanted if wanted.count(target) > 1}
    if twice:
        raise Refusal(f"Several tables would be restored as {listed(twice)}. Give them names of their own with rename")
    taken = kudu.tables().keys() & wanted
    if taken and not request.get("skipExisting"):
        raise Refusal(f"The cluster already has {listed(taken)}, and a restore never overwrites a table. "
                      "Set tableSuffix, rename or skipExisting")
    return {name: target for name, target in targets.items() if target not in taken}


def publish(kudu, staged, targets):
    done = []
    for name, target in targets.items():
        try:
            kudu.rename(staged[name], target)
        except RuntimeError as error:
            # Clients may already write to those that have their names, so they stay.
            rest = f". Restored were {listed(done)}. Set skipExisting for the rest" if done else ""
            raise Refusal(f'Cannot name a table "{target}": {error}{rest}') from None
        done.append(target)


def drop_staging(kudu, restore_id):
    for name in kudu.tables():
        match = STAGING.search(name)
        if match and match.group(1) == restore_id:
            kudu.drop(name)
