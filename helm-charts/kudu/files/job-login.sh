# shellcheck shell=bash
# With Kerberos, Kudu's tools get and renew tickets by themselves, as the keytab's first principal.

if [[ -r ${KRB5_CLIENT_KTNAME:-} ]]; then
  names=$(tr -c '[:graph:]' ' ' <"$KRB5_CLIENT_KTNAME")
  [[ ${names#*"${KUDU_PRINCIPAL#*@}  "} == "kudu "* ]] ||
    fail "Kudu's tools log in as the keytab's first principal, which is not a server's. Put $KUDU_PRINCIPAL first."
fi
