#!/bin/sh
# The archive's bin/haul. Its libraries look for their files in /opt/haul, unless told where they are.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
for authorities in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt "$root/ssl/cacert.pem"; do
  [ -r "$authorities" ] && break
done
export SSL_CERT_FILE="${SSL_CERT_FILE:-$authorities}"
export MARIADB_PLUGIN_DIR="${MARIADB_PLUGIN_DIR:-$root/lib/mariadb/plugin}"
export ODBCSYSINI="${ODBCSYSINI:-/etc}"
exec "$root/libexec/haul" "$@"
