# shellcheck shell=bash
# With Kerberos, makes Kudu's tools log in as KUDU_PRINCIPAL. They get and renew tickets from the keytab by
# themselves, but as its first principal, which may be HTTP's, unless the ticket cache names another.

# Prints a text after its length in four bytes.
counted() { printf '\0\0\0%b%s' "\\0$(printf %o "${#1}")" "$1"; }

if [[ ${KUDU_PRINCIPAL:-} =~ ^(.+)/(.+)@(.+)$ ]]; then
  {
    # An empty cache: version 4, no header, and an ordinary name of two parts.
    printf '\5\4\0\0\0\0\0\1\0\0\0\2'
    for part in 3 1 2; do counted "${BASH_REMATCH[part]}"; done
  } >"${KRB5CCNAME:?}"
fi
