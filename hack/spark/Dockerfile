# Spark from PyPI with this machine's Java and Python, under the paths and the user of apache/spark.
FROM scratch
COPY . /
ENV PATH=/opt/java/bin:/usr/bin JAVA_HOME=/opt/java SPARK_HOME=/opt/spark
USER spark
ENTRYPOINT ["/opt/entrypoint.sh"]
