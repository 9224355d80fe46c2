#include <set>

#include "expr/testing.h"

namespace haul {
namespace {

TEST(Strings, AreJoinedAndCut) {
  ExpectTexts({{"concat('part', 7, 1.5, false, null, createArray(true))", "part71.5False[true]"},
               {"join(range(3, 3), '+')", "3+4+5"},
               {"join(createArray('', null, 'a'), ',')", ",,a"},
               {"join(json('[]'), ',')", ""},
               {"substring('invoice', 2, 3)", "voi"},
               {"substring('invoice', 2)", "voice"},
               {"substring('abc', 3, 0)", ""},
               {"substring('é😀z', 1, 2)", "😀"},
               {"substring('😀', 0, 1)", "\uFFFD"},
               {"slice('invoice', -5, -2)", "voi"},
               {"slice('abc', 1, 99)", "bc"},
               {"slice('abc', 2, 1)", ""},
               {"replace('aAaa', 'a', 'aa')", "aaAaaaa"},
               {"replace('abc', 'B', '')", "abc"},
               {"toLower('ÄBΣİ')", "äbσİ"},
               {"toUpper('straße é')", "STRAßE É"},
               {"trim(' \t\u00A0a b\r\n')", "a b"}});
  ExpectValues({{"split('x--y', '-')", R"(["x","","y"])"},
                {"split('a<>b<>', '<>')", R"(["a","b",""])"},
                {"split('', ',')", R"([""])"},
                {"split('ab', '')", R"(["ab"])"}});
  ExpectErrors({{"substring('abc', 2, 2)", "2 characters from position 2 of a string of 3"},
                {"substring('abc', -1)", "cannot start at -1"},
                {"substring('abc', 1, 9223372036854775807)", "cannot take"},
                {"replace('a', '', 'b')", "empty string"},
                {"join('ab', ',')", "must be an array"},
                {"toLower(1)", "argument 1 of toLower() must be a string, not an integer"}});
}

TEST(Strings, AreSearchedIgnoringCase) {
  ExpectValues({{"indexOf('Report.CSV', '.csv')", "6"},
                {"indexOf('😀É', 'é')", "2"},
                {"indexOf('abc', 'x')", "-1"},
                {"indexOf('abc', '')", "0"},
                {"lastIndexOf('aXbx', 'X')", "3"},
                {"lastIndexOf('', 'x')", "-1"},
                {"startsWith('Report', 'REP')", "true"},
                {"startsWith('a', 'ab')", "false"},
                {"endsWith('a.CSV', '.csv')", "true"},
                {"endsWith('a.csv', 'a')", "false"}});
}

TEST(Guid, HasEachFormat) {
  const auto shape_of = [](const char* text) {
    std::string guid = ToText(Must(Evaluate(text, {})));
    std::ranges::replace_if(guid, [](char c) { return IsDigit(c) || (c >= 'a' && c <= 'f'); }, '0');
    return guid;
  };
  const std::string plain = "00000000-0000-0000-0000-000000000000";
  EXPECT_EQ(shape_of("@guid()"), plain);
  EXPECT_EQ(shape_of("@guid('n')"), std::string(32, '0'));
  EXPECT_EQ(shape_of("@guid('B')"), '{' + plain + '}');
  EXPECT_EQ(shape_of("@guid('P')"), '(' + plain + ')');
  EXPECT_EQ(shape_of("@guid('X')"),
            "{0x00000000,0x0000,0x0000,{0x00,0x00,0x00,0x00,0x00,0x00,0x00,0x00}}");
  ExpectValues({{"equals(guid(), guid())", "false"}});
  ExpectErrors({{"guid('Q')", "has no format"}});
}

TEST(Collections, AreMeasuredAndCut) {
  ExpectValues({{"contains('Abc', 'bc')", "true"},
                {"contains('Abc', 'a')", "false"},
                {"contains(variables('v'), 20.0)", "true"},
                {"contains(variables('v'), '20')", "false"},
                {"contains(item(), 'name')", "true"},
                {"contains(item(), 'Name')", "false"},
                {"createArray(empty(''), empty(null), empty(json('{}')))", "[true,true,true]"},
                {"createArray(empty(' '), empty(array(null)))", "[false,false]"},
                {"length('é😀')", "3"},
                {"length(variables('v'))", "2"},
                {"createArray(first('éa'), last('aé'), first(''))", R"(["é","é",null])"},
                {"createArray(first(range(1, 3)), last(range(1, 3)))", "[1,3]"},
                {"last(json('[]'))", "null"},
                {"take('20250309', 4)", R"("2025")"},
                {"take(variables('v'), 9)", "[10,20]"},
                {"skip(variables('v'), 1)", "[20]"},
                {"skip('abc', 9)", R"("")"},
                {"reverse(range(1, 3))", "[3,2,1]"}});
  ExpectErrors({{"contains(null, 'a')", "not null"},
                {"contains('1', 1)", "argument 2"},
                {"empty(0)", "not an integer"},
                {"length(item())", "not an object"},
                {"take('a', -1)", "negative"}});
}

TEST(Collections, AreCombined) {
  ExpectValues(
      {{"union(createArray(3, 1, 3), createArray(1.0, '1', 2))", R"([3,1,"1",2])"},
       {"union(array(0), array(-0.0))", "[0]"},
       {R"(union(json('[{"a":1,"b":2}]'), json('[{"b":2,"a":1},{"a":2,"b":1}]')))",
        R"([{"a":1,"b":2},{"a":2,"b":1}])"},
       {R"(union(json('{"a":1,"b":2}'), json('{"c":3,"a":4}')))", R"({"a":4,"b":2,"c":3})"},
       {"intersection(createArray(3, 2, 1, 3), range(1, 3), createArray(1, 1, 3))", "[3,1]"},
       {"intersection(array(1), array(2), array(1))", "[]"},
       {R"(intersection(json('{"a":1,"b":2}'), json('{"c":3,"a":4}')))", R"({"a":4})"},
       {"length(union(range(0, 100000), range(50000, 100000)))", "150000"},
       {"length(intersection(range(0, 100000), range(50000, 100000)))", "50000"}});
  ExpectErrors({{"union('a', 'b')", "an array or an object"},
                {"union(array(1), item())", "must be an array, not an object"}});
}

TEST(Logic, Compares) {
  ExpectValues({{"equals(true, 1)", "true"},
                {"equals(0, false)", "true"},
                {"equals(true, 2)", "false"},
                {"equals(4, 4.0)", "true"},
                {"equals('4', 4)", "false"},
                {"equals('a', 'A')", "false"},
                {"equals(null, '')", "false"},
                {"equals(9007199254740993, 9007199254740992.0)", "false"},
                {"equals(-1, json('18446744073709551615'))", "false"},
                {R"(equals(json('{"a":[1],"b":2}'), json('{"b":2,"a":[1.0]}')))", "true"},
                {"createArray(greater(2, 1.5), greater(2, 2))", "[true,false]"},
                {"createArray(greaterOrEquals(2, 2), greaterOrEquals(1, 2))", "[true,false]"},
                {"createArray(less('B', 'a'), less('a', 'a'))", "[true,false]"},
                {"createArray(lessOrEquals('a', 'a'), lessOrEquals('b', 'a'))", "[true,false]"}});
  ExpectErrors({{"greater(1, '1')", "must be a number"},
                {"less('1', 1)", "must be a string"},
                {"less(null, 1)", "not null"}});
}

TEST(Logic, EvaluatesOnlyWhatMatters) {
  ExpectValues({{"if(true, 1, div(1, 0))", "1"},
                {"if(false, div(1, 0), 2)", "2"},
                {"and(false, div(1, 0))", "false"},
                {"or(true, div(1, 0))", "true"},
                {"createArray(and(true, true), and(true, false))", "[true,false]"},
                {"createArray(or(false, true), or(false, false))", "[true,false]"},
                {"not(false)", "true"},
                {"coalesce(null, '', 'a')", R"("")"},
                {"coalesce(null, null)", "null"}});
  ExpectErrors({{"if(1, 2, 3)", "must be a Boolean"},
                {"and(true, 'true')", "argument 2"},
                {"not(null)", "not null"},
                {"coalesce(item().absent, 1)", "no property"}});
}

TEST(Arithmetic, KeepsIntegersExact) {
  ExpectValues({{"add(9007199254740992, 1)", "9007199254740993"},
                {"add(1, 1.0)", "2.0"},
                {"sub(1, 3)", "-2"},
                {"mul(1.5, 3)", "4.5"},
                {"div(-17, 4)", "-4"},
                {"div(17, 4.0)", "4.25"},
                {"mod(-7, 3)", "-1"},
                {"mod(5.5, 2)", "1.5"},
                {"mod(-9223372036854775808, -1)", "0"},
                {"min(3, 1.5, 2)", "1.5"},
                {"max(variables('v'))", "20"},
                {"range(5, 3)", "[5,6,7]"},
                {"range(-1, 0)", "[]"}});
  ExpectErrors({{"add(9223372036854775807, 1)", "overflows"},
                {"sub(-9223372036854775808, 1)", "overflows"},
                {"mul(4294967296, 4294967296)", "overflows"},
                {"div(-9223372036854775808, -1)", "overflows"},
                {"mul(float('1e308'), 10)", "overflows"},
                {"div(1, 0.0)", "by zero"},
                {"mod(1, 0)", "by zero"},
                {"add('1', 1)", "must be a number"},
                {"min(json('[]'))", "at least one"},
                {"max(1, '2')", "not a string"},
                {"range(0, 100001)", "from 0 to 100,000"},
                {"range(2147483647, 1)", "must end before"},
                {"rand(1, 1)", "less than"}});
}

TEST(Rand, LeavesOutItsMaximum) {
  std::set<int> seen;
  for (int i = 0; i < 200; ++i) seen.insert(Must(Evaluate("@rand(-1, 2)", {})).get<int>());
  EXPECT_EQ(seen, std::set({-1, 0, 1}));
}

TEST(Conversions, ChangeTypes) {
  ExpectTexts({{"string(2.0)", "2"},
               {"string(add(0.1, 0.2))", "0.30000000000000004"},
               {"string(float('1e21'))", "1E+21"},
               {"string(0.00001)", "1E-05"},
               {"string(true)", "True"},
               {"string(null)", ""},
               {"string(item())", R"({"name":"orders"})"},
               {"string(binary('é'))", "é"}});
  ExpectValues(
      {{"createArray(int(' -37 '), int('+5'), int('12.00'), int(3.0))", "[-37,5,12,3]"},
       {"createArray(float('1.5e2'), float(2))", "[150.0,2.0]"},
       {"createArray(bool(0), bool(-2), bool('TRUE'), bool(false))", "[false,true,true,false]"},
       {"createArray(isInt('1'), isInt('1.5'), isFloat('1.5'), isFloat('x'))",
        "[true,false,true,false]"},
       {"array(array(1))", "[1]"},
       {R"(json('{"b": 1, "a": [null]}'))", R"({"b":1,"a":[null]})"},
       {"json(null)", "{}"}});
  ExpectErrors({{"int('1.5')", R"(int() cannot convert "1.5")"},
                {"int(1.5)", "cannot convert"},
                {"int('')", "cannot convert"},
                {"int('+-1')", "cannot convert"},
                {"int('9223372036854775808')", "cannot convert"},
                {"int(float('1e19'))", "cannot convert"},
                {"int(null)", "cannot convert null"},
                {"float('1,5')", "cannot convert"},
                {"float('nan')", "cannot convert"},
                {"bool('yes')", "cannot convert"},
                {"json('{a')", "not valid JSON"},
                {"json(1)", "a string or XML"}});
}

TEST(Encodings, HaveTheirKnownForms) {
  const std::string binary = R"({"$content-type":"application/octet-stream","$content":"YWRm"})";
  const std::string text = R"({"$content-type":"text/plain","$content":"YWRm"})";
  ExpectValues({{"binary('adf')", binary},
                {"base64ToBinary('YWRm')", binary},
                {"uriComponentToBinary('a%64f')", binary},
                {"dataUriToBinary('data:text/plain;base64,YWRm')", text},
                {"decodeDataUri('data:,adf')", text}});
  ExpectTexts({{"base64('adf')", "YWRm"},
               {"base64(base64ToBinary('/w=='))", "/w=="},
               {"base64ToString('w6k=')", "é"},
               {"decodeBase64('/w==')", "\uFFFD"},
               {"dataUri('adf')", "data:text/plain;charset=utf-8;base64,YWRm"},
               {"dataUriToString('data:text/plain,a%20b')", "a b"},
               {"uriComponent('a/b c')", "a%2Fb%20c"},
               {"encodeUriComponent('é-_.~!')", "%C3%A9-_.~%21"},
               {"uriComponentToString('%c3%A9+%zz%4')", "é+%zz%4"},
               {"decodeUriComponent('%0A')", "\n"}});
  ExpectErrors({{"base64ToString('*')", "not Base64"}, {"dataUriToString('adf')", "data:"}});
}

TEST(Functions, UndoEachOther) {
  Dice dice(3);
  for (int round = 0; round < 300; ++round) {
    const std::string text =
        dice.Text(12, {"a", "é", "😀", ",", "%41", "+", "'", "\"", "<", "&", "\r\n", " "});
    for (const char* expression :
         {"base64ToString(base64(item()))", "uriComponentToString(uriComponent(item()))",
          "dataUriToString(dataUri(item()))", "join(split(item(), ','), ',')",
          "json(string(array(item())))[0]", "substring(item(), 0, length(item()))"}) {
      ExpectValues({{expression, Dump(text)}}, WithItem(text));
    }
    const Json document = {{"a", {{"@b", text}, {"c", 'x' + text}}}};
    ExpectValues({{"json(xml(item()))", Dump(document)}}, WithItem(document));
  }
}

TEST(Xml, ConvertsToAndFromJson) {
  ExpectValues({{"xml('<a/>')",
                 R"({"$content-type":"application/xml;charset=utf-8","$content":"PGEvPg=="})"},
                {R"(json(xml('<?xml version="1.0"?><r> <a id="1">x</a><b/><a>y</a> </r>')))",
                 R"({"?xml":{"@version":"1.0"},"r":{"a":[{"@id":"1","#text":"x"},"y"],"b":null}})"},
                {R"(json(xml('<n:a xmlns:n="urn:n"><![CDATA[<]]></n:a>')))",
                 R"({"n:a":{"@xmlns:n":"urn:n","#cdata-section":"<"}})"},
                {R"(json(xml('<?xml version="1.0" encoding="utf-16"?><a>é</a>')).a)", R"("é")"}});
  ExpectTexts({{R"(string(xml(json('{"r":{"a":[1,true],"@id":"<","b":null}}'))))",
                R"(<r id="&lt;"><a>1</a><a>true</a><b /></r>)"}});
  ExpectErrors({{"xml('<a>')", "malformed in line 1"},
                {R"(xml('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'))", "DOCTYPE"},
                {R"(xml(json('{"a":1,"b":2}')))", "one property"},
                {R"(xml(json('{"a":[1]}')))", "not an array"},
                {R"(xml(json('{"a b":1}')))", "cannot be a name"}});
}

TEST(Xml, IsQueried) {
  const Scope scope = WithItem(
      Must(Evaluate(R"(@xml('<r><a id="x">1</a><a>2.5</a><n xmlns="urn:n"><m/></n></r>'))", {})));
  ExpectValues({{"xpath(item(), '/r/a/text()')", R"(["1","2.5"])"},
                {"xpath(item(), '//@id')", R"(["x"])"},
                {"xpath(item(), '/r/z')", "[]"},
                {"string(xpath(item(), 'r/a')[1])", R"("<a>2.5</a>")"},
                {"json(xpath(item(), '/r/*/*')[0])", R"({"m":{"@xmlns":"urn:n"}})"},
                {"xpath(item(), 'count(//a)')", "2"},
                {"xpath(item(), 'sum(//a)')", "3.5"},
                {"xpath(item(), 'string(//a)')", R"("1")"},
                {"xpath(item(), '//a = 1')", "true"},
                {"length(xpath(item(), '/ | //namespace::*'))", "8"}},
               scope);
  ExpectErrors({{"xpath(item(), '/r[')", "fails"},
                {"xpath(item(), 'nope()')", "fails"},
                {"xpath(item(), 'number(//@id)')", "does not give a number"},
                {"xpath('<a/>', '/a')", "a result of xml()"}},
               Fault::kBadData, scope);
}

TEST(Dates, AreReadAndWritten) {
  ExpectTexts({{"utcNow()", "2025-03-09T04:05:06.1234567Z"},
               {"formatDateTime('2024-02-03')", "2024-02-03T00:00:00.0000000"},
               {"formatDateTime('02/03/2024 13:00:00')", "2024-02-03T13:00:00.0000000"},
               {"formatDateTime('2024-02-03 01:00:00+02:00')", "2024-02-02T23:00:00.0000000Z"},
               {"formatDateTime('2024-02-03T01:00:00-00:00')", "2024-02-03T01:00:00.0000000Z"},
               {"formatDateTime('2024-02-03', 'dddd d MMMM', 'fr-FR')", "samedi 3 février"},
               {"utcNow('D')", "Sunday, March 9, 2025"},
               {"utcNow('d')", "3/9/2025"},
               {"utcNow('%d')", "9"},
               {"utcNow('f')", "Sunday, March 9, 2025 4:05 AM"},
               {"utcNow('F')", "Sunday, March 9, 2025 4:05:06 AM"},
               {"utcNow('')", "3/9/2025 4:05:06 AM"},
               {"utcNow('m')", "March 9"},
               {"utcNow('Y')", "March 2025"},
               {"utcNow('r')", "Sun, 09 Mar 2025 04:05:06 GMT"},
               {"utcNow('s')", "2025-03-09T04:05:06"},
               {"utcNow('u')", "2025-03-09 04:05:06Z"},
               {"utcNow('yyyy/MM/dd HH:mm:sss.fffK zzz')", "2025/03/09 04:05:06.123Z +00:00"},
               {"utcNow('YYYY-DD ''day'' \\d')", "YYYY-DD day d"}});
  ExpectErrors({{"formatDateTime('20240203')", "is not a timestamp"},
                {"formatDateTime('13/01/2024')", "is not a timestamp"},
                {"formatDateTime('2023-02-29')", "is not a timestamp"},
                {"formatDateTime('0001-01-01T00:00:00+01:00')", "outside the years"},
                {"formatDateTime(null)", "not null"},
                {"formatDateTime('2024-02-03', 'd', 'xx-YY')", "has no locale"},
                {"utcNow('Q')", "not a standard format"}});
}

TEST(Dates, AreShifted) {
  ExpectTexts({{"addDays('2024-02-28T06:00:00Z', 2)", "2024-03-01T06:00:00.0000000Z"},
               {"addHours('1970-01-01', -1, 's')", "1969-12-31T23:00:00"},
               {"addMinutes('2024-01-01', 61, 'HH:mm')", "01:01"},
               {"addSeconds('2024-01-01T00:00:00.5', 1, 'ss.ff')", "01.50"},
               {"addToTime('2023-01-31', 1, 'Month', 'MM-dd')", "02-28"},
               {"addToTime('2024-02-29', 1, 'year', 'd')", "2/28/2025"},
               {"subtractFromTime('2024-01-15', 13, 'Month', 'd')", "12/15/2022"},
               {"subtractFromTime('2024-01-15', 2, 'Week', 'd')", "1/1/2024"},
               {"getFutureTime(1, 'Day')", "2025-03-10T04:05:06.1234567Z"},
               {"getPastTime(5, 'Hour', 'dd HH')", "08 23"},
               {"startOfHour(utcNow())", "2025-03-09T04:00:00.0000000Z"},
               {"startOfDay(utcNow(), 's')", "2025-03-09T00:00:00"},
               {"startOfMonth('2024-02-29 10:00')", "2024-02-01T00:00:00.0000000"}});
  ExpectValues({{"dayOfMonth(utcNow())", "9"},
                {"dayOfWeek(utcNow())", "0"},
                {"dayOfWeek('2025-03-08')", "6"},
                {"dayOfYear('2024-12-31')", "366"},
                {"ticks('1970-01-01T00:00:00.0000001Z')", "621355968000000001"},
                {"ticks('9999-12-31T23:59:59.9999999')", "3155378975999999999"}});
  ExpectErrors({{"addDays('9999-12-31', 1)", "outside the years"},
                {"addToTime('0001-01-01', -1, 'Month')", "outside the years"},
                {"subtractFromTime(utcNow(), -9223372036854775808, 'Week')", "outside the years"},
                {"addDays(utcNow(), 1.5)", "must be an integer"},
                {"getPastTime(1, 'Days')", R"(Did you mean "Day"?)"}});
}

TEST(Dates, MoveBetweenWindowsTimeZones) {
  ExpectTexts(
      {{"convertFromUtc('2024-07-01T12:00:00Z', 'W. Europe Standard Time')",
        "2024-07-01T14:00:00.0000000"},
       {"convertFromUtc('2024-01-01T12:00:00', 'india standard time', 't')", "5:30 PM"},
       {"convertFromUtc('2024-01-01', 'UTC')", "2024-01-01T00:00:00.0000000Z"},
       {"convertToUtc('01/01/2018', 'Pacific Standard Time')", "2018-01-01T08:00:00.0000000Z"},
       {"convertToUtc('2024-10-27 02:30', 'W. Europe Standard Time', 'HH:mm')", "01:30"},
       {"convertTimeZone(utcNow(), 'UTC', 'Tokyo Standard Time', 'HH:mmK')", "13:05"},
       {"convertTimeZone('2024-07-01', 'Tokyo Standard Time', 'GMT Standard Time', 's')",
        "2024-06-30T16:00:00"}});
  ExpectErrors({{"convertToUtc('2024-03-31 02:30', 'W. Europe Standard Time')", "skip this time"},
                {"convertToUtc(utcNow(), 'Tokyo Standard Time')", "states its zone"},
                {"convertFromUtc(utcNow(), 'Asia/Tokyo')", R"(calls it "Tokyo Standard Time")"},
                {"convertFromUtc(utcNow(), 'Tokio Standard Time')", R"(mean "Tokyo Standard)"}});
}

}  // namespace
}  // namespace haul
