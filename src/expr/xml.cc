#include "expr/xml.h"

#include <fmt/format.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>

#include <memory>
#include <span>
#include <unordered_map>

#include "expr/content.h"
#include "expr/evaluate.h"
#include "expr/value.h"

namespace haul {
namespace {

constexpr std::string_view kDeclarationKey = "?xml";
constexpr std::string_view kTextKey = "#text";
constexpr std::string_view kCdataKey = "#cdata-section";
constexpr std::size_t kMostXPathSteps = 100'000'000;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

const xmlChar* ToXmlChars(const std::string& text) {
  return reinterpret_cast<const xmlChar*>(text.c_str());
}

std::string ToString(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

Json Wrap(std::string xml) {
  return BinaryValue{.type = "application/xml;charset=utf-8", .bytes = std::move(xml)}.ToJson();
}

Result<Owned<xmlDoc>> Parse(std::string_view xml) {
  HAUL_TRY(CheckTextSize(xml.size()));
  const Owned<xmlParserCtxt> parser(xmlNewParserCtxt(), xmlFreeParserCtxt);
  constexpr int kOptions = XML_PARSE_NONET | XML_PARSE_NO_XXE | XML_PARSE_IGNORE_ENC |
                           XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
  Owned<xmlDoc> document(xmlCtxtReadMemory(parser.get(), xml.data(), static_cast<int>(xml.size()),
                                           nullptr, nullptr, kOptions),
                         xmlFreeDoc);
  if (!document) {
    const xmlError* error = xmlCtxtGetLastError(parser.get());
    if (error == nullptr || error->message == nullptr) return BadValue("the XML cannot be read");
    return BadValue(fmt::format("the XML is malformed in line {}: {}", error->line,
                                Quote(Trim(error->message))));
  }
  if (document->intSubset != nullptr) return BadValue("the XML may not have a DOCTYPE");
  return document;
}

std::string TextIn(const xmlNode* node) {
  const Owned<xmlChar> text(xmlNodeGetContent(node), [](xmlChar* bytes) { xmlFree(bytes); });
  return ToString(text.get());
}

std::string QualifiedName(const xmlNs* space, const xmlChar* name) {
  if (space == nullptr || space->prefix == nullptr) return ToString(name);
  return ToString(space->prefix) + ':' + ToString(name);
}

/// Gathers an object's members. The values of a key that repeats become an array.
class Members {
 public:
  void Add(std::string_view key, Json value) {
    const auto [position, is_new] = positions_.try_emplace(std::string(key), groups_.size());
    if (is_new) groups_.emplace_back(key, Json::array_t());
    groups_[position->second].second.push_back(std::move(value));
  }

  Json Finish() && {
    Json::object_t members;
    members.reserve(groups_.size());
    for (auto& [key, values] : groups_) {
      members.emplace_back(key,
                           values.size() == 1 ? std::move(values[0]) : Json(std::move(values)));
    }
    return members;
  }

 private:
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<std::pair<std::string, Json::array_t>> groups_;
};

Json ElementToJson(const xmlNode& element) {
  Members members;
  for (const xmlNs* space = element.nsDef; space != nullptr; space = space->next) {
    members.Add(space->prefix == nullptr ? "@xmlns" : "@xmlns:" + ToString(space->prefix),
                ToString(space->href));
  }
  for (const xmlAttr* given = element.properties; given != nullptr; given = given->next) {
    members.Add('@' + QualifiedName(given->ns, given->name), TextIn(given->children));
  }
  for (const xmlNode* child = element.children; child != nullptr; child = child->next) {
    if (child->type == XML_ELEMENT_NODE) {
      members.Add(QualifiedName(child->ns, child->name), ElementToJson(*child));
    } else if (child->type == XML_CDATA_SECTION_NODE) {
      members.Add(kCdataKey, TextIn(child));
    } else if (child->type == XML_TEXT_NODE && xmlIsBlankNode(child) == 0) {
      members.Add(kTextKey, TextIn(child));
    }
  }
  Json object = std::move(members).Finish();
  if (object.empty()) return nullptr;
  const bool is_only_text =
      object.size() == 1 && object.front().is_string() && object.contains(kTextKey);
  return is_only_text ? std::move(object.front()) : std::move(object);
}

/// Writes the XML that a JSON value stands for.
class XmlWriter {
 public:
  Result<> AddMember(const std::string& key, const Json& value) {
    HAUL_TRY(CheckTextSize(xml_.size()));
    if (value.is_array()) {
      for (const Json& element : value) HAUL_TRY(AddMember(key, element));
    } else if (key == kTextKey || key == kCdataKey) {
      AddText(value);
    } else if (key == kDeclarationKey) {
      xml_ += "<?xml";
      HAUL_TRY(AddAttributes(value));
      xml_ += "?>";
    } else {
      HAUL_TRY(AddElement(key, value));
    }
    return {};
  }

  std::string Finish() && { return std::move(xml_); }

 private:
  Result<> AddElement(const std::string& name, const Json& value) {
    HAUL_TRY(AddName('<', name));
    HAUL_TRY(AddAttributes(value));
    xml_ += value.is_null() ? " />" : ">";
    if (value.is_null()) return {};
    if (value.is_object()) {
      for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
        if (!key.starts_with('@')) HAUL_TRY(AddMember(key, member));
      }
    } else {
      AddText(value);
    }
    xml_ += "</" + name + '>';
    return {};
  }

  Result<> AddAttributes(const Json& value) {
    if (!value.is_object()) return {};
    for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
      if (!key.starts_with('@')) continue;
      HAUL_TRY(AddName(' ', key.substr(1)));
      xml_ += "=\"";
      AddText(member, /*is_attribute=*/true);
      xml_ += '"';
    }
    return {};
  }

  Result<> AddName(char before, const std::string& name) {
    if (xmlValidateName(ToXmlChars(name), 0) != 0) {
      return BadValue(fmt::format("{} cannot be a name in XML", Quote(name)));
    }
    xml_ += before + name;
    return {};
  }

  void AddText(const Json& value, bool is_attribute = false) {
    for (const char c : value.is_boolean() ? Dump(value) : ToText(value)) {
      if (c == '&' || c == '<' || c == '>') {
        xml_ += c == '&' ? "&amp;" : fmt::format("&{}t;", c == '<' ? 'l' : 'g');
      } else if (c == '\r' || (is_attribute && (c == '"' || c == '\n' || c == '\t'))) {
        xml_ += fmt::format("&#{};", int{c});  // A parser would not give these back as they are.
      } else {
        xml_ += c;
      }
    }
  }

  std::string xml_;
};

Json NodeToValue(xmlNode* node) {
  if (node->type != XML_ELEMENT_NODE) return TextIn(node);
  // A copy declares the namespaces that the original inherits.
  const Owned<xmlNode> copy(xmlDocCopyNode(node, node->doc, 1), xmlFreeNode);
  const Owned<xmlBuffer> buffer(xmlBufferCreate(), xmlBufferFree);
  xmlNodeDump(buffer.get(), node->doc, copy.get(), 0, 0);
  return Wrap(ToString(xmlBufferContent(buffer.get())));
}

Result<Json> NodesToArray(const xmlNodeSet* nodes) {
  Json::array_t values;
  StructureMeter meter;
  for (int i = 0; nodes != nullptr && i < nodes->nodeNr; ++i) {
    HAUL_TRY(meter.Add(values.emplace_back(NodeToValue(nodes->nodeTab[i])), 1));
  }
  return values;
}

/// XPath has only floats, but a count is wanted as an integer.
Result<Json> NumberToValue(double number) {
  if (!std::isfinite(number)) return BadValue("the XPath expression does not give a number");
  if (number != std::trunc(number) || std::abs(number) > 0x1p53) return number;
  return static_cast<std::int64_t>(number);
}

}  // namespace

Result<Json> XmlValue(std::string xml) {
  HAUL_TRY(Parse(xml));
  return Wrap(std::move(xml));
}

std::optional<std::string> XmlIn(const Json& value) {
  std::optional<BinaryValue> content = BinaryValue::Of(value);
  if (!content || !content->type.contains("xml")) return std::nullopt;
  return std::move(content->bytes);
}

Result<Json> XmlToJson(std::string_view xml) {
  const Owned<xmlDoc> document = HAUL_TRY(Parse(xml));
  Json object = Json::object();
  if (document->standalone != -1) {  // libxml2's mark for a missing declaration.
    Json& declaration = object[kDeclarationKey] = {{"@version", ToString(document->version)}};
    if (document->encoding != nullptr) declaration["@encoding"] = ToString(document->encoding);
  }
  const xmlNode& root = *xmlDocGetRootElement(document.get());
  object[QualifiedName(root.ns, root.name)] = ElementToJson(root);
  return object;
}

Result<std::string> JsonToXml(const Json& object) {
  const std::size_t roots = object.size() - object.count(kDeclarationKey);
  if (roots != 1 || object.back().is_array()) {
    return BadValue("to become XML, an object must have one property, which is not an array");
  }
  XmlWriter writer;
  for (const auto& [key, member] : object.get_ref<const Json::object_t&>()) {
    HAUL_TRY(writer.AddMember(key, member));
  }
  return std::move(writer).Finish();
}

Result<Json> QueryXml(std::string_view xml, const std::string& path) {
  const Owned<xmlDoc> document = HAUL_TRY(Parse(xml));
  const Owned<xmlXPathContext> context(xmlXPathNewContext(document.get()), xmlXPathFreeContext);
  context->node = reinterpret_cast<xmlNode*>(document.get());
  context->opLimit = kMostXPathSteps;
  xmlXPathSetErrorHandler(context.get(), [](void*, const xmlError*) {}, nullptr);  // Or it prints.
  const Owned<xmlXPathObject> result(xmlXPathEval(ToXmlChars(path), context.get()),
                                     xmlXPathFreeObject);
  if (!result) {
    const char* reason = context->lastError.message;
    return BadValue(fmt::format("the XPath expression {} fails: {}", Quote(path),
                                Trim(reason == nullptr ? "it is not valid" : reason)));
  }
  if (result->type == XPATH_BOOLEAN) return result->boolval != 0;
  if (result->type == XPATH_NUMBER) return NumberToValue(result->floatval);
  if (result->type == XPATH_STRING) return ToString(result->stringval);
  return NodesToArray(result->nodesetval);
}

}  // namespace haul
