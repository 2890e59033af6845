"""The Spark driver of a KuduBackup or KuduRestore. Its request is beside it, and its result is the termination message."""
import glob
import json
import os
import signal
import sys
import time
import traceback

# Started by spark-submit, this would lose its JVM on SIGTERM, and could not drop its staging tables.
sys.path += glob.glob(os.path.join(os.environ.get("SPARK_HOME", "/opt/spark"), "python/lib/*.zip"))

from pyspark import SparkConf
from pyspark.sql import SparkSession

from backup import back_up
from chains import Refusal
from java import Files, Kudu
from restore import restore

# The Job makes no further attempt after this exit code.
REFUSED = 3


def start_spark(properties):
    conf = SparkConf().set("spark.driver.host", os.environ["POD_IP"]).set("spark.kubernetes.driver.pod.name", os.environ["POD_NAME"])
    if "KUDU_PRINCIPAL" in os.environ:
        # Kudu's Spark library logs in by these names, with or without YARN.
        conf.set("spark.yarn.principal", os.environ["KUDU_PRINCIPAL"]).set("spark.yarn.keytab", os.environ["KRB5_CLIENT_KTNAME"])
        conf.set("spark.driver.defaultJavaOptions", "-Djava.security.krb5.conf=" + os.environ["KRB5_CONFIG"])
    try:
        return SparkSession.builder.config(conf=conf.setAll(properties.items())).getOrCreate()
    except Exception as error:
        raise RuntimeError("Spark did not start. Check that the pod can fetch spark.jars, and with executors the rights of "
                           f"spark.serviceAccountName. The pod's log says more: {error}") from error


def run(request):
    spark = start_spark(request["conf"])
    try:
        action = {"backup": back_up, "restore": restore}[request["action"]]
        kudu, files = Kudu(spark, request), Files(spark, request["root"])
        # Whole seconds, so that the time in the status names this very backup.
        return action(request, kudu, files, int(time.time()) * 1000)
    finally:
        spark.stop()


def main():
    # Only a KeyboardInterrupt makes Py4J give up the call that it is in, and take others.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open(os.path.join(os.path.dirname(__file__), "request.json"), encoding="utf-8") as file:
        request = json.load(file)
    request["masters"] = os.environ["KUDU_MASTERS"]
    code, point = 0, 0
    try:
        point, message = run(request)
    except Refusal as error:
        code, message = REFUSED, str(error)
    except Exception as error:
        traceback.print_exc()
        code, message = 1, str(error)
    print(message, flush=True)
    # Kubernetes keeps 4096 bytes at most, and less in a pod with several containers.
    short = " ".join(message.split()).encode()[:900].decode(errors="ignore")
    with open("/dev/termination-log", "w", encoding="utf-8") as file:
        json.dump({"message": short, "pointInTimeMs": point}, file, ensure_ascii=False)
    sys.exit(code)


main()
