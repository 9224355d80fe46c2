#include "copy/warehouse/statements.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/sql_server/dialect.h"

namespace haul::warehouse {
namespace {

/// `KEY = value, ...`, in which a later value replaces an earlier one.
class Options {
 public:
  void Set(const std::string& key, const std::string& value) {
    const auto known = std::ranges::find(pairs_, key, &Pair::first);
    (known == pairs_.end() ? pairs_.emplace_back(key, "") : *known).second = value;
  }

  [[nodiscard]] std::string Text() const {
    const auto spelt = [](const Pair& pair) { return pair.first + " = " + pair.second; };
    return fmt::format("({})", fmt::join(pairs_ | std::views::transform(spelt), ", "));
  }

 private:
  using Pair = std::pair<std::string, std::string>;
  std::vector<Pair> pairs_;
};

std::string Name(std::string_view name) { return SqlPoolDialect().Quoted(name); }

/// The grammars show no `N` before their literals, so only text that needs it has one.
std::string Literal(std::string_view text) {
  const bool is_ascii = std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
  return SqlPoolDialect().Literal(text).substr(is_ascii ? 1 : 0);
}

/// In hexadecimal if a pool could misread it: COPY takes `\n` for CR LF. PolyBase wants the `0x`
/// before each byte, and COPY only before the first.
std::string Terminator(std::string_view text, Method method) {
  const auto needs_hex = [](unsigned char c) { return c < ' ' || c == '\\'; };
  if (std::ranges::none_of(text, needs_hex) && !text.starts_with("0x")) return Literal(text);
  const auto bytes = text | std::views::transform([](unsigned char c) { return int{c}; });
  return fmt::format("'0x{:02X}'", fmt::join(bytes, method == Method::kCopy ? "" : "0x"));
}

std::string WithLakeHost(std::string address) {
  constexpr std::string_view kBlobHost = ".blob.";
  const std::size_t at = address.find(kBlobHost);
  return at == std::string::npos ? address : address.replace(at, kBlobHost.size(), ".dfs.");
}

std::string Credential(const Account& account, Method method) {
  std::string identity = account.principal;
  if (account.sign_in == SignIn::kAccountKey) identity = "Storage Account Key";
  if (account.sign_in == SignIn::kSignature) identity = "Shared Access Signature";
  if (account.sign_in == SignIn::kSystemIdentity) {
    identity = method == Method::kCopy ? "Managed Identity" : "Managed Service Identity";
  }
  return "IDENTITY = " + Literal(identity) +
         (account.secret.empty() ? "" : ", SECRET = " + Literal(account.secret));
}

/// COPY reads Parquet and ORC with a signature only at the Blob host, and with a token only at the
/// other, which an account without a hierarchical namespace has too.
std::string UrlForCopy(const ExternalLoad& load) {
  const Account& account = load.account;
  const bool is_at_lake = account.is_lake ? account.sign_in != SignIn::kSignature
                                          : account.has_token() && !load.format.is_text();
  return fmt::format("{}/{}{}", is_at_lake ? WithLakeHost(account.address) : account.address,
                     load.path, load.is_folder ? "/" : "");
}

std::string DefaultClause(const SqlColumn& column, const Settings& settings) {
  const auto given = std::ranges::find_if(settings.defaults, [&](const DefaultValue& each) {
    return EqualsIgnoringCase(each.column, column.name);
  });
  if (given == settings.defaults.end()) return "";
  std::string_view digits = given->value;
  Consume(digits, "-");
  const bool is_number = column.type.is_number() && !digits.empty() &&
                         std::ranges::all_of(digits, [](char c) { return IsDigit(c) || c == '.'; });
  return " DEFAULT " + (is_number ? given->value : Literal(given->value));
}

void AddTextOptions(const FileFormat& format, Options& options) {
  if (format.codec == "gzip") options.Set("COMPRESSION", "'GZIP'");
  options.Set("FIELDQUOTE", Terminator(format.quote, Method::kCopy));
  options.Set("FIELDTERMINATOR", Terminator(format.column_delimiter, Method::kCopy));
  options.Set("ROWTERMINATOR", Terminator(format.row_delimiter, Method::kCopy));
  if (format.has_header) options.Set("FIRSTROW", "2");
  options.Set("ENCODING", format.encoding == "utf-16" ? "'UTF16'" : "'UTF8'");
}

/// A token works only with `abfss`.
std::string RootForPolyBase(const ExternalLoad& load) {
  const Account& account = load.account;
  const bool is_at_lake = account.is_lake || account.has_token();
  const std::string address = is_at_lake ? WithLakeHost(account.address) : account.address;
  return fmt::format("{}://{}@{}", is_at_lake ? "abfss" : "wasbs",
                     load.path.substr(0, load.path.find('/')),
                     address.substr(address.find("//") + 2));
}

std::string FormatForPolyBase(const ExternalLoad& load) {
  const FileFormat& format = load.format;
  Options options;
  options.Set("FORMAT_TYPE",
              std::array{"DELIMITEDTEXT", "PARQUET", "ORC"}.at(std::to_underlying(format.type)));
  if (format.is_text()) {
    Options text;
    text.Set("FIELD_TERMINATOR", Terminator(format.column_delimiter, Method::kPolyBase));
    if (!format.quote.empty()) text.Set("STRING_DELIMITER", Literal(format.quote));
    if (format.has_header) text.Set("FIRST_ROW", "2");
    text.Set("USE_TYPE_DEFAULT", load.settings.uses_type_default ? "TRUE" : "FALSE");
    text.Set("ENCODING", "'UTF8'");
    options.Set("FORMAT_TYPE", "DELIMITEDTEXT, FORMAT_OPTIONS " + text.Text());
  }
  if (format.codec != "none") {
    const char* other = format.codec == "snappy" ? "Snappy" : "Default";
    options.Set("DATA_COMPRESSION", fmt::format("'org.apache.hadoop.io.compress.{}Codec'",
                                                format.codec == "gzip" ? "Gzip" : other));
  }
  return options.Text();
}

/// Text is parsed as the type of the column that it feeds. A typed file must be declared as it is,
/// and the INSERT converts.
std::string ExternalType(std::size_t field, const ExternalLoad& load) {
  const Type& type = load.fields[field].type;
  const auto feed = std::ranges::find(load.feeds, field, &Feed::field);
  const bool is_fed = feed != load.feeds.end();
  if (is_fed && (load.format.is_text() || feed->column.type == type)) {
    return std::string(Trim(feed->column.declared + ' ' + feed->column.collation));
  }
  if (type.kind == Kind::kBytes) return "varbinary(8000)";
  const auto& types = SqlPoolDialect().types;
  if (type.kind == Kind::kString || !types.contains(type.kind)) {
    return is_fed ? "nvarchar(100)" : "nvarchar(4000)";  // What is fed is a number, time or GUID.
  }
  return fmt::format(fmt::runtime(types.at(type.kind)), fmt::arg("precision", type.precision),
                     fmt::arg("scale", type.scale));
}

std::string FieldName(std::size_t field) { return fmt::format("[c{}]", field + 1); }

std::string CreateExternalTable(const SqlName& table, const ExternalLoad& load) {
  std::vector<std::string> columns;
  for (std::size_t i = 0; i < load.fields.size(); ++i) {
    columns.push_back(fmt::format("{} {} NULL", FieldName(i), ExternalType(i, load)));
  }
  const std::string below = load.path.substr(std::min(load.path.find('/'), load.path.size()));
  const RejectLimit& limit = load.settings.rejects;
  Options options;
  options.Set("LOCATION", Literal(below + (load.is_folder ? "/" : "")));
  options.Set("DATA_SOURCE", Name(table.name));
  options.Set("FILE_FORMAT", Name(table.name));
  options.Set("REJECT_TYPE", limit.is_percentage() ? "PERCENTAGE" : "VALUE");
  options.Set("REJECT_VALUE",
              limit.is_percentage() ? fmt::to_string(limit.percent) : fmt::to_string(limit.rows));
  if (limit.is_percentage()) options.Set("REJECT_SAMPLE_VALUE", fmt::to_string(limit.sample_rows));
  return fmt::format("CREATE EXTERNAL TABLE {} ({}) WITH {}", SqlPoolDialect().Quoted(table),
                     fmt::join(columns, ", "), options.Text());
}

}  // namespace

std::string CopyInto(const std::string& table, const ExternalLoad& load) {
  const Settings& settings = load.settings;
  std::vector<std::string> columns;
  for (const auto& [column, field] : load.feeds) {
    columns.push_back(
        fmt::format("{}{} {}", Name(column.name), DefaultClause(column, settings), field + 1));
  }
  Options options;
  options.Set("FILE_TYPE",
              std::array{"'CSV'", "'PARQUET'", "'ORC'"}.at(std::to_underlying(load.format.type)));
  if (load.account.sign_in != SignIn::kAnonymous) {
    options.Set("CREDENTIAL", '(' + Credential(load.account, Method::kCopy) + ')');
  }
  options.Set("MAXERRORS", fmt::to_string(settings.rejects.rows));
  if (load.format.is_text()) AddTextOptions(load.format, options);
  for (const Option& option : settings.options) {
    if (option.key != "IDENTITY_INSERT") options.Set(option.key, option.value);
  }
  if (std::ranges::any_of(load.feeds, &SqlColumn::is_identity, &Feed::column)) {
    options.Set("IDENTITY_INSERT", "'ON'");
  }
  return fmt::format("COPY INTO {} ({}) FROM {} WITH {}", table, fmt::join(columns, ", "),
                     Literal(UrlForCopy(load)), options.Text());
}

std::array<std::string, 4> CreateExternalObjects(const SqlName& table, const ExternalLoad& load) {
  const std::string name = Name(table.name);
  return {
      fmt::format("CREATE DATABASE SCOPED CREDENTIAL {} WITH {}", name,
                  Credential(load.account, Method::kPolyBase)),
      fmt::format(
          "CREATE EXTERNAL DATA SOURCE {0} WITH (TYPE = HADOOP, LOCATION = {1}, CREDENTIAL = {0})",
          name, Literal(RootForPolyBase(load))),
      fmt::format("CREATE EXTERNAL FILE FORMAT {} WITH {}", name, FormatForPolyBase(load)),
      CreateExternalTable(table, load)};
}

std::string InsertFromExternal(const std::string& table, const SqlName& external,
                               const ExternalLoad& load) {
  std::vector<std::string> columns;
  std::vector<std::string> fields;
  for (const auto& [column, field] : load.feeds) {
    columns.push_back(Name(column.name));
    fields.push_back(FieldName(field));
  }
  return fmt::format("INSERT INTO {} ({}) SELECT {} FROM {}", table, fmt::join(columns, ", "),
                     fmt::join(fields, ", "), SqlPoolDialect().Quoted(external));
}

}  // namespace haul::warehouse
