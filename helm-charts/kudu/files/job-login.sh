# shellcheck shell=bash
# With Kerberos, Kudu's tools get and renew tickets by themselves, as the keytab's first principal.

if [[ -r ${KRB5_CLIENT_KTNAME:-} ]]; then
  names=$(tr -c '[:graph:]' ' ' <"$KRB5_CLIENT_KTNAME")
  [[ ${names#*"${KUDU_PRINCIPAL#*@}  "} == "kudu "* ]] ||
    fail "Kudu's tools log in as the keytab's first principal, which is not a server's. Put $KUDU_PRINCIPAL first."
  # Outside clients ask for a ticket to the name by which they dial a master.
  for address in ${OUTSIDE_MASTERS:-}; do
    [[ $names == *"${KUDU_PRINCIPAL#*@}  kudu "?"${address%:*} "* ]] ||
      fail "Clients outside Kubernetes cannot log in: the keytab has no key for kudu/${address%:*}@${KUDU_PRINCIPAL#*@}." \
        "Give every master an outside name, as with external.domain, and add each name's principal to the end of the keytab."
  done
fi
