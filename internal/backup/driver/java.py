"""Calls into Spark's JVM: Apache's two jobs, Kudu's client and Hadoop's file systems."""
import functools
import re

from py4j.java_gateway import JavaClass
from py4j.protocol import Py4JJavaError

from chains import Refusal


def plain_errors(function):
    """Logs Java's stack trace, and raises what its innermost exception says."""
    @functools.wraps(function)
    def call(*args, **named):
        try:
            return function(*args, **named)
        except Py4JJavaError as error:
            print(error, flush=True)
            # A task's exception reaches the driver only as text.
            causes = re.findall(r"^Caused by: (.*)", str(error), re.MULTILINE)
            raise RuntimeError(causes[-1] if causes else error.java_exception.toString()) from None
    return call


class Kudu:
    @plain_errors
    def __init__(self, spark, request):
        self.session, self.jvm, self.request = spark._jsparkSession, spark._jvm, request
        self.kudu = self.jvm.org.apache.kudu
        if not isinstance(self.kudu.backup.KuduBackup, JavaClass):
            raise Refusal("Apache's kudu-backup jar is not among spark.jars")
        self.client = self.kudu.spark.kudu.KuduContext(request["masters"], self.session.sparkContext()).syncClient()

    @plain_errors
    def cluster_id(self):
        return self.client.getClusterId()

    @plain_errors
    def tables(self):
        """Maps names to IDs."""
        return {table.getTableName(): table.getTableId() for table in self.client.getTablesList().getTableInfosList()}

    @plain_errors
    def tablets(self, name):
        """Apache's job has a task for each."""
        return self.client.newScanTokenBuilder(self.client.openTable(name)).includeTableMetadata(False).build().size()

    def tasks_finished(self):
        return sum(executor.completedTasks() for executor in self._executors())

    def bytes_read(self):
        return sum(executor.totalInputBytes() for executor in self._executors())

    def _executors(self):
        executors = self.session.sparkContext().statusStore().executorList(False)
        return [executors.apply(index) for index in range(executors.size())]

    @plain_errors
    def rename(self, name, new_name):
        self.client.alterTable(name, self.kudu.client.AlterTableOptions().renameTable(new_name))

    @plain_errors
    def drop(self, name):
        self.client.deleteTable(name)

    @plain_errors
    def back_up(self, name, time, full):
        options = self._parse(self.kudu.backup.BackupOptions, name, timestampMs=time, forceFull=full)
        if not self.kudu.backup.KuduBackup.run(options, self.session):
            raise RuntimeError("Apache's job has failed. Its log says why")

    @plain_errors
    def restore(self, name, time, suffix):
        """Returns the name of the new table."""
        print(f'Restoring "{name}"', flush=True)
        if not self.kudu.backup.KuduRestore.run(self._restore_options(name, suffix, timestampMs=time), self.session):
            raise RuntimeError("Apache's job has failed. Its log says why")
        return self.restored_name(name, suffix)

    @plain_errors
    def restored_name(self, name, suffix):
        return self.kudu.backup.KuduRestore.getRestoreTableName(name, self._restore_options(name, "")) + suffix

    def _restore_options(self, name, suffix, **flags):
        return self._parse(self.kudu.backup.RestoreOptions, name, tableSuffix=suffix, newDatabaseName=self.request.get("newDatabaseName", ""),
                           removeImpalaPrefix=self.request.get("removeImpalaPrefix", False), **flags)

    def _parse(self, parser, name, **flags):
        arguments = ["--failOnFirstError", "--rootPath", self.request["root"], "--kuduMasterAddresses", self.request["masters"]]
        for flag, value in flags.items():
            arguments += [f"--{flag}", str(value).lower() if isinstance(value, bool) else str(value)]
        # After the two hyphens, a table's name is never taken for a flag.
        return parser.parse(self.jvm.PythonUtils.toSeq(arguments + ["--", name])).get()


class Files:
    @plain_errors
    def __init__(self, spark, root):
        self.jvm = spark._jvm
        self.path = self.jvm.org.apache.hadoop.fs.Path
        self.system = self.path(root).getFileSystem(spark._jsc.hadoopConfiguration())

    @plain_errors
    def list(self, folder):
        """Maps the names in a folder to their sizes."""
        folder = self.path(folder)
        return {entry.getPath().getName(): entry.getLen() for entry in self.system.listStatus(folder)} if self.system.exists(folder) else {}

    @plain_errors
    def read(self, file):
        if not self.system.exists(self.path(file)):
            return None
        stream = self.system.open(self.path(file))
        try:
            return self.jvm.org.apache.commons.io.IOUtils.toString(stream, "UTF-8")
        finally:
            stream.close()

    @plain_errors
    def write(self, file, text=""):
        stream = self.system.create(self.path(file))
        try:
            stream.write(text.encode())
        finally:
            stream.close()

    @plain_errors
    def delete(self, path):
        if not self.system.delete(self.path(path), True) and self.system.exists(self.path(path)):
            raise RuntimeError(f"cannot delete {path}")
