import contextlib
import datetime
import ssl

import pymysql

from support.databases.base import Database

# Without TLS, this client needs another package to send a password.
ANY_CERTIFICATE = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
ANY_CERTIFICATE.check_hostname = False
ANY_CERTIFICATE.verify_mode = ssl.CERT_NONE


class MySql(Database):
    VARIABLE = "HAUL_TEST_MYSQL"
    SERVICE = "AzureMySql"
    DATASET = "AzureMySqlTable"
    SOURCE = "AzureMySqlSource"
    SINK = "AzureMySqlSink"
    SCHEME, PASSWORD_VARIABLE = "mysql", "MYSQL_PWD"
    QUOTES = "``"
    PLACEHOLDER = "%s"
    BEGIN = "BEGIN"
    TYPES = Database.TYPES | {
        "single": "float",
        "text": "longtext",
        "bytes": "longblob",
        "guid": "char(36)",
        "datetime": "datetime(6)",
        "datetimeoffset": None,
        "identity": "integer auto_increment primary key",
    }
    READ_AS_TEXT = ("guid", "time")  # Its times are spans, of up to 838 hours.
    ROLLS_BACK_DEFINITIONS = False
    PARTITIONED_TABLE = (
        """CREATE TABLE t (id integer) PARTITION BY RANGE (id)
           (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN MAXVALUE)""",
    )
    SLOW_QUERY = "SELECT 1 AS n FROM (SELECT 1) AS one WHERE SLEEP(600) = 0"
    TRIGGER = (
        """CREATE TRIGGER alter_amount BEFORE INSERT ON t FOR EACH ROW
           SET NEW.amount = IF(NEW.amount = 20.25, 20, NEW.amount)""",
    )

    def connect(self, database=None):
        return pymysql.connect(
            host=self.host,
            port=self.port,
            user=self.user,
            password=self.password,
            database=database or self.name,
            ssl=ANY_CERTIFICATE,
            autocommit=True,
        )

    def create(self):
        with contextlib.closing(self.connect("mysql")) as connection:
            connection.cursor().execute(f"CREATE DATABASE {self.name}")

    def drop(self):
        self.end_sessions()
        self.execute(f"DROP DATABASE {self.name}")

    def table_properties(self, name):
        return {"tableName": self.quoted(name)}

    def plain(self, value):
        if isinstance(value, datetime.timedelta) and value.days == 0:
            return (datetime.datetime.min + value).time()
        return value

    def end_sessions(self):
        with self.cursor() as cursor:
            cursor.execute(
                "SELECT id FROM information_schema.processlist"
                " WHERE db = DATABASE() AND id <> CONNECTION_ID()"
            )
            for (session,) in cursor.fetchall():
                with contextlib.suppress(pymysql.OperationalError):  # It has just ended.
                    cursor.execute(f"KILL {session}")
