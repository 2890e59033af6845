# Apache's build for tests, with the paths and the user of apache/kudu.
FROM scratch
COPY . /
COPY --chown=1000:1000 var/lib/kudu /var/lib/kudu
ENV PATH=/opt/kudu/bin:/usr/bin LD_LIBRARY_PATH=/opt/kudu/lib SASL_PATH=/opt/kudu/lib/sasl2
WORKDIR /opt/kudu
USER kudu
