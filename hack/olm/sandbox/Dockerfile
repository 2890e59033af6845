# Stands in for the images of OLM, opm and the scorecard, with the same programs at the same paths.
FROM scratch
COPY . /
ENV PATH=/usr/bin
USER 1001
