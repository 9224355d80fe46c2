// No pool can be had for tests. These run whole copies against a connection that records what it
// is sent, and hold that against the published grammars of COPY INTO and CREATE EXTERNAL ...

#include <fmt/format.h>

#include <map>
#include <regex>

#include "copy/testing.h"
#include "copy/warehouse/claim.h"
#include "database/connector.h"
#include "database/sql_server/dialect.h"
#include "format/value_builder.h"
#include "store/remote.h"

namespace haul::warehouse {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr const char* kDead = "haul_5f000000_0000000000000001_1_0";
constexpr const char* kAlive = "haul_ffffffff_0000000000000001_1_0";

/// What outlasts a connection.
struct Pool {
  SqlColumns columns = {{.name = "id", .type = {.kind = Kind::kInt32}, .declared = "int"},
                        {.name = "region", .declared = "nvarchar(20)", .length = 20}};
  std::vector<std::string> statements;
  std::map<std::string, Rows> catalogs;
  std::int64_t rows_affected = 2;
  Rows loaded;  // What the table has once it is told to load.
  std::function<Result<>(const std::string&)> on_statement = [](auto&) { return Result<>(); };
};

class TextResults final : public Results {
 public:
  TextResults(const Rows& rows, std::int64_t affected) : rows_(rows.size()), affected_(affected) {
    for (const auto& row : rows) {
      first_.Text(row[0]);
      second_.Text(row[1]);
    }
  }

  Result<const SqlColumns*> NextResult() override {
    return std::exchange(has_begun_, true) ? nullptr : &columns_;
  }

  Result<bool> Next(Batch& batch) override {
    if (rows_ == 0) return false;
    batch = {.rows = std::exchange(rows_, 0), .columns = {first_.Finish(), second_.Finish()}};
    return true;
  }

  [[nodiscard]] Aftermath aftermath() const override { return {.rows_affected = affected_}; }

 private:
  SqlColumns columns_{2};
  ValueBuilder first_{Type()};
  ValueBuilder second_{Type()};
  std::size_t rows_;
  std::int64_t affected_;
  bool has_begun_ = false;
};

class Recorder final : public Connection {
 public:
  explicit Recorder(Pool& pool) : pool_(pool) {}

  [[nodiscard]] const Dialect& dialect() const override { return SqlPoolDialect(); }

  Result<std::unique_ptr<Results>> Run(const std::string& sql) override {
    static const std::map<std::string, std::string> kCatalogs = {
        {"CREDENTIAL", "database_scoped_credentials"},
        {"SOURCE", "external_data_sources"},
        {"FORMAT", "external_file_formats"},
        {"TABLE", "external_tables"}};
    std::smatch found;
    if (std::regex_search(sql, found, std::regex(R"(FROM sys\.(\w+))"))) {
      return std::make_unique<TextResults>(pool_.catalogs[found[1]], 0);
    }
    if (sql.starts_with("SELECT")) return std::make_unique<TextResults>(table_, 0);
    HAUL_TRY(Note(sql));
    if (std::regex_search(sql, found,
                          std::regex(R"(^CREATE [A-Z ]+ (\w+) (\[(\w+)\]\.)?\[(\w+)\])"))) {
      pool_.catalogs[kCatalogs.at(found[1])].push_back({found[3], found[4]});
    }
    if (sql.starts_with("COPY") || sql.starts_with("INSERT")) table_ = pool_.loaded;
    return std::make_unique<TextResults>(Rows(), pool_.rows_affected);
  }

  Result<std::unique_ptr<Results>> RunScript(const std::string& sql,
                                             const Parameters& /*none*/) override {
    return Run(sql);
  }
  Result<std::unique_ptr<Results>> Call(const SqlName& /*name*/,
                                        const Parameters& /*none*/) override {
    return Fail({.message = "no procedure should be called"});
  }
  Result<std::optional<SqlTable>> Describe(const SqlName& /*table*/) override {
    return SqlTable{.columns = pool_.columns};
  }
  Result<std::unique_ptr<Loader>> Load(const LoadTarget& /*target*/) override {
    return Fail({.message = "no row should be sent"});
  }
  Result<> Begin(Isolation /*isolation*/, const std::string& /*snapshot*/) override {
    return Note("BEGIN");
  }
  Result<> Commit() override { return Note("COMMIT"); }
  Result<> Rollback() override { return Note("ROLLBACK"); }
  void Interrupt() override {}

 private:
  Result<> Note(const std::string& sql) {
    static const std::regex kOwnName("haul_(?!5f000000)[0-9a-f_]+");
    pool_.statements.push_back(std::regex_replace(sql, kOwnName, "X"));
    return pool_.on_statement(sql);
  }

  Pool& pool_;
  Rows table_;
};

class RealPoolTest : public CopyTest {
 protected:
  using Statements = std::vector<std::string>;

  void SetUp() override { folder.Put("drop/in/a.csv", "id,region\n1,north\n2,south\n"); }

  void SignIn(const std::string& type, const std::string& properties) {
    lake = {{"type", type}, {"typeProperties", Json::parse(properties)}};
    const bool is_lake = type == "AzureBlobFS";
    files["typeProperties"]["location"] = {{is_lake ? "fileSystem" : "container", "drop"},
                                           {"folderPath", "in"}};
  }

  /// Each patches the definition: `changes` the Copy, and `format` the source's dataset.
  Result<> Define(const std::string& changes, const std::string& format = "{}") {
    files["typeProperties"].merge_patch(Json::parse(format));
    const auto defined = [](Resource kind, const char* name, const Json& properties) {
      return StoredDefinition{.kind = kind, .name = name, .properties = Node(properties, name)};
    };
    const Json table = Json::parse(R"({"type": "AzureSqlDWTable",
        "linkedServiceName": {"referenceName": "Pool"},
        "typeProperties": {"schema": "stg", "table": "ship]ment"}})");
    factory.emplace(folder.path(),
                    std::vector{defined(Resource::kLinkedService, "Lake", lake),
                                defined(Resource::kLinkedService, "Pool", {{"type", "AzureSqlDW"}}),
                                defined(Resource::kDataset, "Files", files),
                                defined(Resource::kDataset, "Table", table)},
                    Node(), folder.path());
    Json input = {{"source", {{"type", files["type"].get<std::string>() + "Source"}}},
                  {"sink", {{"type", "SqlDWSink"}}}};
    input.merge_patch(Json::parse(changes));
    copy = HAUL_TRY(CopyDefinition::From(
        Settings(
            R"({"inputs": [{"referenceName": "Files"}], "outputs": [{"referenceName": "Table"}]})"),
        {input, "$"}, {{*factory, bindings, scope, secrets, cancellation}, connectors}));
    return {};
  }

  Statements Sent(const std::string& changes, const std::string& format = "{}") {
    pool.statements.clear();
    Must(Define(changes, format));
    report = Run();
    EXPECT_EQ(report.error.transform(&Error::Describe), std::nullopt);
    return pool.statements;
  }

  Error Failure(const std::string& changes, const std::string& start, const std::string& message) {
    pool.on_statement = [=](const std::string& sql) -> Result<> {
      if (sql.starts_with(start)) return Fail(SqlError("42000", message + " in " + sql));
      return {};
    };
    Must(Define(changes, R"({"quoteChar": null, "escapeChar": null})"));
    return Run().error.value_or(Error());
  }

  /// A folder holds the files of the account that the definitions name.
  StoreConnector Simulated(StoreConnector connector) {
    connector.open = [this](const StoreRequest& /*request*/) {
      return OpenLocalStore(folder.path());
    };
    return connector;
  }

  Pool pool;
  const DatabaseConnector pool_connector = {
      .service_type = "AzureSqlDW",
      .engine = Engine::kSqlPool,
      .dataset_types = {"AzureSqlDWTable"},
      .end_types = {"SqlDW"},
      .open = [this](const DatabaseRequest& /*request*/) {
        return Database{
            .place = "pool", .dialect = &SqlPoolDialect(), .connect = [this](const Cancellation&) {
              return std::make_unique<Recorder>(pool);
            }};
      }};
  const Connectors connectors = {
      .stores = {Simulated(AzureBlobConnector()), Simulated(AzureDataLakeConnector())},
      .formats = {DelimitedTextConnector(), ParquetConnector()},
      .databases = {&pool_connector, 1}};
  const Bindings bindings = {.is_live = true};  // For the gate. Nothing here has a socket.
  const Scope scope;
  const AttemptCancellation cancellation;
  std::optional<Factory> factory;
  CopyReport report;

  Json lake = Json::parse(R"({"type": "AzureBlobFS",
      "typeProperties": {"url": "https://acme.dfs.example.invalid"}})");
  Json files =
      Json::parse(R"({"type": "DelimitedText", "linkedServiceName": {"referenceName": "Lake"},
      "typeProperties": {"location": {"fileSystem": "drop", "folderPath": "in"},
      "firstRowAsHeader": true, "rowDelimiter": "\n", "quoteChar": "\"", "escapeChar": "\""}})");
};

constexpr const char* kByCopy = R"({"sink": {"allowCopyCommand": true}})";
constexpr const char* kByPolyBase = R"({"sink": {"allowPolyBase": true}})";
constexpr const char* kUnquoted = R"({"quoteChar": "", "escapeChar": ""})";
constexpr const char* kStagedCopy = R"({"sink": {"allowCopyCommand": true}, "enableStaging": true,
    "stagingSettings": {"linkedServiceName": {"referenceName": "Lake"}, "path": "scratch/loads"}})";
constexpr const char* kStagedPolyBase = R"({"sink": {"allowPolyBase": true}, "enableStaging": true,
    "stagingSettings": {"linkedServiceName": {"referenceName": "Lake"}}})";
constexpr const char* kKeyed = R"({"connectionString":
    "AccountName=acme;AccountKey=c2VjcmV0a2V5;EndpointSuffix=example.invalid"})";

TEST_F(RealPoolTest, CopyOfText) {
  EXPECT_EQ(Sent(kByCopy),
            (Statements{"BEGIN",
                        "COPY INTO [stg].[ship]]ment] ([id] 1, [region] 2) "
                        "FROM 'https://acme.dfs.example.invalid/drop/in/' WITH (FILE_TYPE = 'CSV', "
                        "CREDENTIAL = (IDENTITY = 'Managed Identity'), MAXERRORS = 0, "
                        R"(FIELDQUOTE = '"', FIELDTERMINATOR = ',', ROWTERMINATOR = '0x0A', )"
                        "FIRSTROW = 2, ENCODING = 'UTF8')",
                        "COMMIT"}));
  EXPECT_EQ(report.rows_copied, 2);
  EXPECT_EQ(report.load_method, "COPY");
  EXPECT_TRUE(report.warnings.back().contains("never met a real pool"));
}

TEST_F(RealPoolTest, CopyWithMappingDefaultsAndOptions) {
  SignIn("AzureBlobStorage", kKeyed);
  folder.Put("drop/in/it's.tsv", "region\tspare\tid\r\nnorth\tx\t1\r\n\tx\t\r\n");
  EXPECT_EQ(
      Sent(
          R"({"sink": {"allowCopyCommand": true, "copyCommandSettings": {
                       "defaultValues": [{"columnName": "region", "defaultValue": "l'été"},
                                         {"columnName": "id", "defaultValue": "-1"}],
                       "additionalOptions": {"MAXERRORS": "25", "DATEFORMAT": "'dmy'",
                                             "ERRORFILE": "'/errors'"}}},
                     "translator": {"columnMappings": "id: id, region: region"}})",
          R"({"columnDelimiter": "\t", "rowDelimiter": "\r\n", "location": {"fileName": "it's.tsv"}})")
          [1],
      "COPY INTO [stg].[ship]]ment] ([id] DEFAULT -1 3, [region] DEFAULT N'l''été' 1) "
      "FROM 'https://acme.blob.example.invalid/drop/in/it''s.tsv' WITH (FILE_TYPE = 'CSV', "
      "CREDENTIAL = (IDENTITY = 'Storage Account Key', SECRET = 'c2VjcmV0a2V5'), "
      R"(MAXERRORS = 25, FIELDQUOTE = '"', FIELDTERMINATOR = '0x09', )"
      "ROWTERMINATOR = '0x0D0A', FIRSTROW = 2, ENCODING = 'UTF8', DATEFORMAT = 'dmy', "
      "ERRORFILE = '/errors')");
}

TEST_F(RealPoolTest, CopySignsInAsTheLinkedServiceDoes) {
  SignIn("AzureBlobFS", R"({"sasUri": "https://acme.dfs.example.invalid/?sv=1&sig=abc%3D"})");
  EXPECT_TRUE(Sent(kByCopy)[1].contains(
      "'https://acme.blob.example.invalid/drop/in/' WITH (FILE_TYPE = 'CSV', "
      "CREDENTIAL = (IDENTITY = 'Shared Access Signature', SECRET = 'sv=1&sig=abc%3D')"));
  SignIn("AzureBlobFS", R"({"url": "https://acme.dfs.example.invalid", "tenant": "t",
                            "servicePrincipalId": "app", "servicePrincipalKey": "k'ey"})");
  EXPECT_TRUE(Sent(kByCopy)[1].contains(
      "(IDENTITY = 'app@https://login.microsoftonline.com/t/oauth2/token', SECRET = 'k''ey')"));
  EXPECT_EQ(secrets.Redact("k''ey"), Secrets::kMask);
}

TEST_F(RealPoolTest, CopyKeepsAnIdentityOnlyIfAsked) {
  pool.columns[0].is_identity = true;
  EXPECT_TRUE(Sent(kByCopy)[1].starts_with("COPY INTO [stg].[ship]]ment] ([region] 2) "));
  const std::string kept = Sent(R"({"sink": {"allowCopyCommand": true, "copyCommandSettings":
                                     {"additionalOptions": {"IDENTITY_INSERT": "'ON'"}}}})")[1];
  EXPECT_TRUE(kept.contains("([id] 1, [region] 2)") && kept.ends_with("IDENTITY_INSERT = 'ON')"));
}

TEST_F(RealPoolTest, TruncateWaitsUntilThePoolHasReadTheFiles) {
  Statements sent =
      Sent(R"({"sink": {"allowCopyCommand": true, "preCopyScript": "TRUNCATE TABLE t"}})");
  for (std::string& statement : sent) statement = statement.substr(0, statement.find(" ("));
  EXPECT_EQ(sent,
            (Statements{"CREATE TABLE [#X]", "BEGIN", "COPY INTO [#X]", "COMMIT",
                        "TRUNCATE TABLE t", "BEGIN", "INSERT INTO [stg].[ship]]ment]", "COMMIT"}));
}

TEST_F(RealPoolTest, RowsThatThePoolWillRejectAreLogged) {
  folder.Put("drop/in/b.csv", "id,region\nthree,east\n");
  Sent(R"({"sink": {"allowCopyCommand": true}, "enableSkipIncompatibleRow": true})");
  EXPECT_TRUE(pool.statements[1].contains("MAXERRORS = 2147483647"));
  EXPECT_EQ(std::tuple(report.rows_read, report.rows_copied, report.rows_skipped),
            std::tuple(3, 2, 1));
  EXPECT_TRUE(report.skips.at(0).first.starts_with("b.csv, line 2"));
}

TEST_F(RealPoolTest, VerificationReadsTheSourceSeparately) {
  constexpr const char* kVerified =
      R"({"sink": {"allowCopyCommand": true}, "validateDataConsistency": true})";
  pool.loaded = {{"2", "south"}, {"1", "north"}};
  EXPECT_EQ(Sent(kVerified).back(), "COMMIT");
  EXPECT_EQ(report.verification.rows, 2);

  pool.loaded[0][1] = "sout";
  EXPECT_TRUE(Run().error.value_or(Error()).message.contains("region"));
  EXPECT_NE(pool.statements.back(), "COMMIT");
}

TEST_F(RealPoolTest, PolyBaseOfText) {
  SignIn("AzureBlobStorage", kKeyed);
  folder.Put("drop/in/a.csv", "id\t\tregion\n1\t\tnorth\n2\t\tsouth\n");
  EXPECT_EQ(
      Sent(R"({"sink": {"allowPolyBase": true, "polyBaseSettings": {"rejectType": "percentage",
               "rejectValue": 10.5, "rejectSampleValue": 500, "useTypeDefault": true}}})",
           R"({"quoteChar": "", "escapeChar": "", "columnDelimiter": "\t\t"})"),
      (Statements{
          // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): long statements are split.
          "CREATE DATABASE SCOPED CREDENTIAL [X] WITH IDENTITY = 'Storage Account Key', SECRET = "
          "'c2VjcmV0a2V5'",
          "CREATE EXTERNAL DATA SOURCE [X] WITH (TYPE = HADOOP, "
          "LOCATION = 'wasbs://drop@acme.blob.example.invalid', CREDENTIAL = [X])",
          "CREATE EXTERNAL FILE FORMAT [X] WITH (FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS "
          "(FIELD_TERMINATOR = '0x090x09', FIRST_ROW = 2, USE_TYPE_DEFAULT = TRUE, ENCODING = "
          "'UTF8'))",
          "CREATE EXTERNAL TABLE [stg].[X] ([c1] int NULL, [c2] nvarchar(20) NULL) WITH "
          "(LOCATION = '/in/', DATA_SOURCE = [X], FILE_FORMAT = [X], REJECT_TYPE = PERCENTAGE, "
          "REJECT_VALUE = 10.5, REJECT_SAMPLE_VALUE = 500)",
          "BEGIN",
          "INSERT INTO [stg].[ship]]ment] ([id], [region]) SELECT [c1], [c2] FROM [stg].[X]",
          "COMMIT", "DROP EXTERNAL TABLE [stg].[X]", "DROP EXTERNAL FILE FORMAT [X]",
          "DROP EXTERNAL DATA SOURCE [X]", "DROP DATABASE SCOPED CREDENTIAL [X]"}));
}

TEST_F(RealPoolTest, PolyBaseDropsItsObjectsAfterAFailure) {
  const Error error = Failure(kByPolyBase, "CREATE EXTERNAL TABLE", "External file access failed");
  EXPECT_TRUE(error.remedy.contains("Storage Blob Data Reader"));
  EXPECT_EQ(Statements(pool.statements.begin() + 4, pool.statements.end()),
            (Statements{"DROP EXTERNAL FILE FORMAT [X]", "DROP EXTERNAL DATA SOURCE [X]",
                        "DROP DATABASE SCOPED CREDENTIAL [X]"}));
}

TEST_F(RealPoolTest, PolyBaseDropsTheObjectsOfTheDeadOnly) {
  const Claim running;
  pool.catalogs["external_tables"] = {
      {"old", kDead}, {"stg", kAlive}, {"stg", running.name()}, {"stg", "haul_2020_01_02_03"}};
  Statements sent = Sent(kByPolyBase, kUnquoted);
  std::erase_if(sent,
                [](const std::string& each) { return !each.starts_with("DROP EXTERNAL TABLE"); });
  EXPECT_EQ(sent, (Statements{fmt::format("DROP EXTERNAL TABLE [old].[{}]", kDead),
                              "DROP EXTERNAL TABLE [stg].[X]"}));
}

TEST_F(RealPoolTest, ErrorsNameTheFixAndNoSecret) {
  SignIn("AzureBlobStorage", kKeyed);
  const Error unreachable = Failure(kStagedCopy, "COPY", "Not able to validate external location");
  EXPECT_EQ(unreachable.code, "DWCopyCommandOperationFailed");
  EXPECT_TRUE(unreachable.remedy.contains("firewall"));
  EXPECT_TRUE(unreachable.message.contains("SECRET = '**********'")) << unreachable.message;
  EXPECT_FALSE(folder.Has("scratch"));
  EXPECT_TRUE(Failure(kByPolyBase, "CREATE", "Please create a master key")
                  .remedy.contains("CREATE MASTER KEY"));
}

TEST_F(RealPoolTest, StagedCopyReadsAFileThatIsThenDeleted) {
  bool was_there = false;
  pool.on_statement = [&](const std::string& sql) -> Result<> {
    std::smatch path;
    if (std::regex_search(sql, path, std::regex("scratch/[^']+")))
      was_there = folder.Get(path[0]).ends_with("PAR1");
    return {};
  };
  EXPECT_EQ(Sent(kStagedCopy)[1],
            "COPY INTO [stg].[ship]]ment] ([id] 1, [region] 2) "
            "FROM 'https://acme.dfs.example.invalid/scratch/loads/X.parquet' WITH (FILE_TYPE = "
            "'PARQUET', "
            "CREDENTIAL = (IDENTITY = 'Managed Identity'), MAXERRORS = 0)");
  EXPECT_TRUE(was_there);
  EXPECT_FALSE(folder.Has("scratch"));
}

TEST_F(RealPoolTest, StagedPolyBaseDeclaresTheFileAsItIs) {
  pool.columns[1] = {
      .name = "region", .type = {.kind = Kind::kGuid}, .declared = "uniqueidentifier"};
  pool.rows_affected = 1;
  folder.Put("drop/in/a.csv", "id,region\n1,0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9\n");
  Statements sent = Sent(kStagedPolyBase);
  sent.resize(4);
  EXPECT_EQ(sent,
            (Statements{
                "CREATE DATABASE SCOPED CREDENTIAL [X] WITH IDENTITY = 'Managed Service Identity'",
                "CREATE EXTERNAL DATA SOURCE [X] WITH (TYPE = HADOOP, "
                "LOCATION = 'abfss://haul-staging@acme.dfs.example.invalid', CREDENTIAL = [X])",
                "CREATE EXTERNAL FILE FORMAT [X] WITH (FORMAT_TYPE = PARQUET, "
                "DATA_COMPRESSION = 'org.apache.hadoop.io.compress.SnappyCodec')",
                "CREATE EXTERNAL TABLE [stg].[X] ([c1] int NULL, [c2] nvarchar(100) NULL) WITH "
                "(LOCATION = '/X.parquet', DATA_SOURCE = [X], FILE_FORMAT = [X], REJECT_TYPE = "
                "VALUE, REJECT_VALUE = 0)"}));
}

TEST_F(RealPoolTest, AStagedLoadThatLosesRowsIsNotCommitted) {
  pool.rows_affected = 1;
  Must(Define(kStagedCopy));
  EXPECT_EQ(Run().error.value_or(Error()).message, "the pool loaded 1 row, and haul expected 2");
  EXPECT_NE(pool.statements.back(), "COMMIT");
}

}  // namespace
}  // namespace haul::warehouse
