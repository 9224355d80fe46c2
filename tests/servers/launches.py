"""How each server is set up and started."""

import os
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

USER = "haultest"

# For the servers that refuse root: another user to their eyes, who still owns root's files.
UID, GID = os.getuid() or 1000, os.getgid() or 1000
NOT_AS_ROOT = [] if os.getuid() else ["unshare", f"--map-user={UID}", f"--map-group={GID}"]


@dataclass
class Site:
    """Where the programs are installed, where the servers keep their files, and their one key."""

    conda: Path
    npm: Path
    debian: Path
    home: Path
    key: str

    @property
    def programs(self) -> str:
        return f"{self.conda}/bin:{self.npm}/node_modules/.bin:{os.defpath}"

    def folder(self, name: str) -> Path:
        (self.home / name).mkdir(parents=True)
        return self.home / name

    def file(self, name: str, lines: list[str]) -> str:
        (self.home / name).write_text("".join(f"{line}\n" for line in lines))
        return str(self.home / name)

    def certificate(self, name: str) -> tuple[str, str]:
        """A self-signed one for 127.0.0.1, and its key."""
        certificate, key = f"{self.home}/{name}.pem", f"{self.home}/{name}.key"
        self.run(
            *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-subj", "/CN=test"),
            *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate),
        )
        return certificate, key

    def accounts(self, name: str, users: list[str]) -> dict[str, str]:
        """The environment in which a program finds these lines in place of /etc/passwd."""
        return {
            "LD_PRELOAD": str(self.conda / "lib/libnss_wrapper.so"),
            "NSS_WRAPPER_PASSWD": self.file(f"{name}_passwd", users),
            "NSS_WRAPPER_GROUP": self.file(f"{name}_group", [f"{USER}:x:{GID}:"]),
        }

    def run(self, *command: str, environment: dict[str, str] | None = None) -> str:
        options = {"PATH": self.programs} | (environment or {})
        done = subprocess.run(command, cwd=self.home, env=options, check=True, capture_output=True)
        return done.stdout.decode().strip()


@dataclass
class Launch:
    name: str
    port: int
    address: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    user: str = USER
    health_path: str = ""
    stop_signal: signal.Signals = signal.SIGKILL


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def azurite(site: Site) -> Launch:
    port = free_port()
    command = [
        *("azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", str(port)),
        *("--location", str(site.folder("azurite"))),
        *("--silent", "--disableTelemetry", "--skipApiVersionCheck"),
    ]
    accounts = {"AZURITE_ACCOUNTS": f"{USER}:{site.key}"}
    return Launch("AZURITE", port, f"http://127.0.0.1:{port}/{USER}", command, accounts)


def azurite_tables(site: Site) -> Launch:
    port = free_port()
    command = [
        *("azurite-table", "--tableHost", "127.0.0.1", "--tablePort", str(port)),
        *("--inMemoryPersistence", "--silent", "--disableTelemetry", "--skipApiVersionCheck"),
    ]
    accounts = {"AZURITE_ACCOUNTS": f"{USER}:{site.key}"}
    return Launch("AZURE_TABLES", port, f"http://127.0.0.1:{port}/{USER}", command, accounts)


def minio(site: Site) -> Launch:
    port = free_port()
    # It takes a folder on its disk for a bucket. The C++ tests have no way to make one.
    disk = site.folder("minio/contract").parent
    return Launch(
        "MINIO",
        port,
        f"http://127.0.0.1:{port}",
        ["minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", str(disk)],
        {
            "MINIO_ROOT_USER": USER,
            "MINIO_ROOT_PASSWORD": site.key,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
            "MINIO_CALLHOME_ENABLE": "off",
        },
        health_path="/minio/health/cluster",
    )


def sshd(site: Site) -> Launch:
    """Its users are the one who runs it, under other names. `oldtest` cannot rename onto a file."""
    port, own = free_port(), site.folder("sftp")
    for name, kind, phrase in [
        ("rsa", "rsa", ""),
        ("ed25519", "ed25519", ""),
        ("id", "rsa", site.key),
    ]:
        site.run("ssh-keygen", "-q", "-t", kind, "-N", phrase, "-f", name)
    digest = site.run("openssl", "passwd", "-6", "--", site.key)
    users = [
        f"{name}:{digest}:{UID}:{GID}::{own}:/bin/sh" for name in (USER, "oldtest", "bothtest")
    ]
    settings = [
        f"ListenAddress 127.0.0.1:{port}",
        *(f"HostKey {site.home}/{name}" for name in ("rsa", "ed25519")),
        f"AuthorizedKeysFile {site.home}/id.pub",
        *("PidFile none", "StrictModes no", "DisableForwarding yes"),
        *("PerSourcePenalties no", "MaxStartups 100", "Subsystem sftp internal-sftp"),
        "ForceCommand internal-sftp",
        *("Match User oldtest", "ForceCommand internal-sftp -P posix-rename,fsync"),
        *("Match User bothtest", "AuthenticationMethods publickey,password"),
    ]
    command = [str(site.conda / "bin/sshd"), "-D", "-e", "-f", site.file("sshd_config", settings)]
    # As root, it would need a folder and an account of its own on the machine.
    return Launch("SFTP", port, str(port), [*NOT_AS_ROOT, *command], site.accounts("sshd", users))


def vsftpd(site: Site) -> Launch:
    """Without an account on the machine, a password is possible only for the user `ftp`."""
    port = free_port()
    certificate, key = site.certificate("ftp")
    switched_on = [
        *("listen", "run_as_launching_user", "anonymous_enable", "secure_email_list_enable"),
        *("write_enable", "anon_upload_enable", "anon_mkdir_write_enable"),
        *("anon_other_write_enable", "ssl_enable", "allow_anon_ssl"),
    ]
    settings = dict.fromkeys(switched_on, "YES") | {
        "ftp_username": "nobody",
        "listen_address": "127.0.0.1",
        "listen_port": str(port),
        "seccomp_sandbox": "NO",
        "delay_failed_login": "0",
        "max_per_ip": "0",
        "anon_umask": "022",
        "anon_root": str(site.folder("ftp")),
        "email_password_file": site.file("ftp_passwords", [site.key]),
        "rsa_cert_file": certificate,
        "rsa_private_key_file": key,
    }
    file = site.file("vsftpd.conf", [f"{name}={value}" for name, value in settings.items()])
    libraries = {"LD_LIBRARY_PATH": str(site.debian / "usr/lib/x86_64-linux-gnu")}
    return Launch(
        "FTP", port, str(port), [str(site.debian / "usr/sbin/vsftpd"), file], libraries, "ftp"
    )


def azure_files(site: Site) -> Launch:
    port = free_port()
    program = str(Path(__file__).with_name("azure_files.py"))
    command = [sys.executable, "-B", program, str(port), str(site.folder("files/share").parent)]
    return Launch(
        "AZURE_FILES", port, f"http://127.0.0.1:{port}/{USER}", command, {"KEY": site.key}
    )


def postgres(site: Site) -> Launch:
    """Its user is a superuser."""
    port, data = free_port(), str(site.home / "postgres")
    accounts = site.accounts("postgres", [f"{USER}:x:{UID}:{GID}::{data}:/bin/sh"])
    site.run(
        *(*NOT_AS_ROOT, "initdb", "--no-sync", "--encoding=UTF8", "--locale=C", data),
        *("--auth=scram-sha-256", "--pwfile", site.file("postgres_password", [site.key])),
        environment=accounts,
    )
    certificate, key = site.certificate("postgres")
    settings = {
        "listen_addresses": "127.0.0.1",
        "port": port,
        "unix_socket_directories": "",
        "ssl": "on",
        "ssl_cert_file": certificate,
        "ssl_key_file": key,
        "fsync": "off",
        "full_page_writes": "off",
        "timezone": "Asia/Kathmandu",  # So that a client that assumes UTC is found out.
    }
    command = [*NOT_AS_ROOT, "postgres", "-D", data, *(f"--{k}={v}" for k, v in settings.items())]
    # SIGKILL would leave its children and its shared memory behind.
    return Launch("POSTGRES", port, str(port), command, accounts, stop_signal=signal.SIGQUIT)


def mysql(site: Site) -> Launch:
    """Its user may do anything. What a client sees is as by default, but for the time zone."""
    port = free_port()
    certificate, key = site.certificate("mysql")
    server = [
        *("mysqld", "--no-defaults", f"--datadir={site.home}/mysql"),
        *([] if os.getuid() else ["--user=root"]),
        *(f"--ssl-cert={certificate}", f"--ssl-key={key}", "--skip-log-bin"),
        *("--innodb-flush-method=nosync", "--innodb-doublewrite=OFF", "--innodb-use-native-aio=0"),
        *("--innodb-flush-log-at-trx-commit=0", "--performance-schema=OFF"),
    ]
    site.run(*server, "--initialize")
    account = f"'{USER}'@'127.0.0.1'"
    statements = [
        f"CREATE USER {account} IDENTIFIED BY '{site.key}';",
        f"GRANT ALL ON *.* TO {account} WITH GRANT OPTION;",
    ]
    command = [
        *(*server, "--bind-address=127.0.0.1", f"--port={port}", "--socket=", "--mysqlx=OFF"),
        *("--skip-name-resolve", "--default-time-zone=+05:45"),
        f"--init-file={site.file('mysql_init.sql', statements)}",
    ]
    return Launch("MYSQL", port, str(port), command)


def all_launches(site: Site) -> list[Launch]:
    has_vsftpd = (site.debian / "usr/sbin/vsftpd").exists()
    kinds = [
        azurite,
        azurite_tables,
        minio,
        sshd,
        azure_files,
        postgres,
        mysql,
        *[vsftpd] * has_vsftpd,
    ]
    return [each(site) for each in kinds]
