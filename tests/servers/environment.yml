# The servers that the tests of remote stores run on loopback. Azurite, in package.json, needs Node.js.
name: haul-servers
channels: [conda-forge, nodefaults]
dependencies:
  - minio-server
  - nodejs=26
  - nss_wrapper  # Gives sshd a user with a password, without one on the machine.
  - openssh
  - mysql-server
  - postgresql
  - psqlodbc
