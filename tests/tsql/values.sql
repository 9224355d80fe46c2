-- Integers divide as integers.
SELECT 7 / 2, -7 / 2, 7 % 3, -7 % 3, 1 + 2 * 3, 6 & 3, 6 | 1, 6 ^ 3, ~5, - -1
> 3|-3|1|-1|7|2|7|5|-6|1

-- Division by zero fails.
DECLARE @zero int = 0 SELECT 1 / @zero
! zero

-- Floats do not divide by zero either.
DECLARE @zero float = 0 SELECT 1.5e0 / @zero
! zero

-- A CASE guards a division.
SELECT CASE WHEN n = 0 THEN -1 ELSE 6 / n END, 6 / NULLIF(n, 0) FROM (VALUES (0), (4)) v(n) ORDER BY n
> -1|NULL
> 1|1

-- Integers overflow.
DECLARE @most int = 2147483647 SELECT @most + 1
!

-- Decimals keep SQL Server's scales.
SELECT CAST(1.0 / 3 AS varchar), CAST(2.0 / 3 AS varchar), CAST(7 / 2.0 AS varchar),
  CAST(1.50 * 1.5 AS varchar), CAST(.5 + .25 AS varchar), CAST(7.5 % 2 AS varchar), CAST(-1.0 / 8 AS varchar)
> 0.333333|0.666666|3.500000|2.250|0.75|1.5|-0.125000

-- Wide decimals stay exact.
DECLARE @a decimal(18,2) = 9999999999999999.99, @b decimal(38,2) = 100000000000000000000.01
SELECT CAST(@a * @a AS varchar(50)), CAST(@a + @a AS varchar(50)), CAST(@b / 3 AS varchar(50)), CAST(@b % 7 AS varchar)
> 99999999999999999800000000000000.0001|19999999999999999.98|33333333333333333333.336666|2.01

-- A product of the widest decimals is rounded to six digits.
DECLARE @a decimal(38,18) = 1000.5, @b decimal(38,18) = -2.2500005
SELECT CAST(@a * @b AS varchar), CAST(@a / @b AS varchar)
> -2251.125500|-444.666567

-- Money has four digits, and shows two.
SELECT CAST(CAST(10 AS money) / 3 AS varchar), CONVERT(varchar, CAST(2 AS money) / 3, 2), CAST(CAST('$1,234.5' AS money) AS int)
> 3.33|0.6666|1235

-- CAST cuts off a fraction, and rounds a decimal.
SELECT CAST(2.9 AS int), CAST(-2.9 AS int), CAST(2.9e0 AS int), CAST(CAST(1.255 AS decimal(5,2)) AS varchar), CAST(5 AS bit)
> 2|-2|2|1.26|1

-- CAST cuts text.
SELECT CAST('abcdef' AS varchar(3)), CAST('ab' AS char(4)) + '.', LEN(CAST(REPLICATE('x', 40) AS varchar))
> abc|ab  .|30

-- A number that does not fit is a star.
SELECT CAST(12345 AS varchar(2))
> *

-- Text converts to numbers strictly.
SELECT CAST(' 12 ' AS int), CAST('' AS int), TRY_CAST('1.5' AS int), TRY_CAST('1e3' AS int), TRY_CAST('1_0' AS int),
  TRY_CONVERT(tinyint, '300'), TRY_CAST('' AS decimal), CAST('1e3' AS float), CAST('TRUE' AS bit), CAST(CAST(NULL AS varchar) AS int)
> 12|0|NULL|NULL|NULL|NULL|NULL|1000|1|NULL

-- Text that is no number fails.
SELECT CAST('1.5' AS int)
! 1.5

-- Floats show six digits.
SELECT CAST(1234567e0 AS varchar), CAST(0.5e0 AS varchar)
> 1.23457e+006|0.5

-- Plus joins texts, and adds where one is a number.
SELECT 'a' + 'b', '1' + '2', '1' + 2, 'a' + NULL, CONCAT('a', NULL, 1, 2.50), CONCAT_WS('-', 'a', NULL, 'b'), N'é' + 'x'
> ab|12|3|NULL|a12.50|a-b|éx

-- Text compares without case or trailing spaces.
SELECT IIF('a' = 'A', 1, 0), IIF('a ' = 'a', 1, 0), IIF('a' < 'B', 1, 0), IIF('é' = 'e', 1, 0), IIF('b' IN ('A', 'B '), 1, 0),
  IIF('a' = 'A' COLLATE Latin1_General_CS_AS, 1, 0), IIF('b' BETWEEN 'A' AND 'C', 1, 0), NULLIF('a', 'A'), IIF('10' > 9, 1, 0)
> 1|1|1|0|1|0|1|NULL|1

-- LIKE has sets, and ignores case.
SELECT IIF('Abc' LIKE 'a%', 1, 0), IIF('a1' LIKE '_[0-9]', 1, 0), IIF('a1' LIKE '_[^0-9]', 1, 0), IIF('a.c' LIKE 'a[.]c', 1, 0),
  IIF('abc' LIKE 'a.c', 1, 0), IIF('5%' LIKE '5!%' ESCAPE '!', 1, 0), IIF('ab' NOT LIKE 'a[_]', 1, 0)
> 1|1|0|1|0|1|1

-- A pattern may come from a row.
SELECT p FROM (VALUES ('A%'), ('_[a-c]c'), ('a.c'), (''), (NULL)) v(p) WHERE 'abc' LIKE p ORDER BY LEN(p)
> A%
> _[a-c]c

-- ISNULL has the type of its first argument, and COALESCE the widest.
DECLARE @short varchar(2), @n int
SELECT ISNULL(@short, 'abcd'), COALESCE(@short, 'abcd'), ISNULL(@n, 2.7), COALESCE(@n, 2.7), CHOOSE(2, 'a', 'b'), CHOOSE(-1, 'a')
> ab|abcd|2|2.7|b|NULL

-- Functions of text.
SELECT LEN('ab  '), LEN(' a'), LEN(123), DATALENGTH(N'ab '), LEFT('abc', 2), RIGHT('abc', 5), UPPER('é'), REVERSE('abc'),
  LTRIM(RTRIM('  a ')) + '.', TRIM('x' FROM 'xax'), REPLICATE('ab', 2), '.' + SPACE(2) + '.', ASCII('A'), CHAR(66), QUOTENAME('a]b')
> 2|2|3|6|ab|abc|É|cba|a.|a|abab|.  .|65|B|[a]]b]

-- Positions count from one.
SELECT SUBSTRING('abcdef', 2, 3), SUBSTRING('abcdef', 0, 3), SUBSTRING('abcdef', -5, 3), CHARINDEX('B', 'abab'), CHARINDEX('b', 'abab', 3),
  CHARINDEX('x', 'abab', 2), CHARINDEX('', 'a'), PATINDEX('%[0-9]%', 'ab1'), PATINDEX('b%', 'ab'), STUFF('abcdef', 2, 3, 'X'), STUFF('a', 5, 1, 'X')
> bcd|ab||2|4|0|0|3|0|aXef|NULL

-- REPLACE ignores case, and takes its texts as they are.
SELECT REPLACE('aXbx', 'x', '\1'), REPLACE('a.b', '.', '$0'), REPLACE('ab', '', 'x'), REPLACE('ab', 'a', NULL), TRANSLATE('aAb', 'a', 'x')
> a\1b\1|a$0b|ab|NULL|xxb

-- A negative length fails.
DECLARE @s varchar(9) = 'abc' SELECT LEFT(@s, CHARINDEX(',', @s) - 1)
!

-- Functions of numbers.
SELECT ROUND(2.5, 0), ROUND(-1.255, 2), ROUND(1250, -2), ROUND(1.29, 1, 1), CEILING(1.1), FLOOR(-1.1), ABS(-3), SIGN(-2.5), POWER(2, 10), POWER(2, -1), SQRT(9)
> 3|-1.26|1300|1.2|2|-2|3|-1|1024|0|3

-- GUIDs become capitals.
SELECT CAST(CAST('0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9' AS uniqueidentifier) AS varchar(36)), LEN(NEWID()), TRY_CAST('x' AS uniqueidentifier)
> 0A1B2C3D-4E5F-6071-8293-A4B5C6D7E8F9|36|NULL

-- Hashes are of the bytes that the type has.
SELECT CONVERT(varchar(32), HASHBYTES('MD5', 'abc'), 2), CONVERT(varchar(34), HASHBYTES('MD5', N'abc'), 1),
  CONVERT(varchar, CAST(N'é😀' AS varbinary(9)), 2), CONVERT(varchar, CAST(0x010203 AS binary(2)), 2), DATALENGTH(N'')
> 900150983CD24FB0D6963F7D28E17F72|0xCE1473CF80C6B3FDA8E3DFC006ADC315|E9003DD800DE|0102|0

-- JSON.
DECLARE @j nvarchar(99) = N'{"a": {"b": [1, "x"]}}'
SELECT JSON_VALUE(@j, '$.a.b[1]'), JSON_VALUE(@j, '$.a'), JSON_VALUE(@j, '$.c'), ISJSON(@j), ISJSON('{')
> x|NULL|NULL|1|0

-- The styles of CONVERT.
DECLARE @d datetime = '2025-03-04T15:06:07.120'
SELECT CAST(@d AS varchar), CONVERT(varchar, @d, 101), CONVERT(varchar, @d, 103), CONVERT(varchar, @d, 112), CONVERT(varchar(10), @d, 120),
  CONVERT(varchar, @d, 121), CONVERT(varchar, @d, 126), CONVERT(varchar, @d, 108), CONVERT(varchar, @d, 106), CONVERT(varchar, @d, 114)
> Mar  4 2025  3:06PM|03/04/2025|04/03/2025|20250304|2025-03-04|2025-03-04 15:06:07.120|2025-03-04T15:06:07.120|15:06:07|04 Mar 2025|15:06:07:120

-- Each type of time shows its own digits.
DECLARE @t varchar(40) = '2025-03-04 15:06:07.5'
SELECT CAST(CAST(@t AS date) AS varchar), CAST(CAST(@t AS datetime2) AS varchar), CAST(CAST(@t AS datetime2(0)) AS varchar), CAST(CAST(@t AS time(2)) AS varchar)
> 2025-03-04|2025-03-04 15:06:07.5000000|2025-03-04 15:06:08|15:06:07.50

-- A datetime rounds to its ticks.
SELECT CONVERT(varchar, CAST(t AS datetime), 121) FROM (VALUES ('2025-01-01 00:00:00.001'), ('2025-01-01 00:00:00.005'), ('2025-01-01 23:59:59.999')) v(t) ORDER BY t
> 2025-01-01 00:00:00.000
> 2025-01-01 00:00:00.007
> 2025-01-02 00:00:00.000

-- Dates are read in many forms.
SELECT CONVERT(varchar, TRY_CAST(t AS datetime), 121) FROM (VALUES (1, '20250304'), (2, '3/4/2025 1:05 PM'), (3, '03/04/50'), (4, 'Mar 4, 2025'),
  (5, '2025-03-04T01:02:03.5Z'), (6, ''), (7, '13/01/2025'), (8, '2025-02-30'), (9, '4 October 2025 10:00')) v(n, t) ORDER BY n
> 2025-03-04 00:00:00.000
> 2025-03-04 13:05:00.000
> 1950-03-04 00:00:00.000
> 2025-03-04 00:00:00.000
> 2025-03-04 01:02:03.500
> 1900-01-01 00:00:00.000
> NULL
> NULL
> 2025-10-04 10:00:00.000

-- A style says that the day comes first.
SELECT CAST(CONVERT(date, '04/03/2025', 103) AS varchar), ISDATE('2025-03-04'), ISDATE('soon')
> 2025-03-04|1|0

-- DATEDIFF counts boundaries.
SELECT DATEDIFF(year, '2024-12-31', '2025-01-01'), DATEDIFF(month, '2025-01-31', '2025-02-01'), DATEDIFF(dd, '2025-01-01 23:59', '2025-01-02'),
  DATEDIFF(week, '2025-03-01', '2025-03-02'), DATEDIFF(week, '2025-03-02', '2025-03-08'), DATEDIFF(hour, '1969-12-31 23:59', '1970-01-01'), DATEDIFF(day, 0, '1900-01-03')
> 1|1|1|1|0|1|2

-- DATEADD keeps its type, and the end of a month.
DECLARE @d date = '2024-01-31', @t datetime = '2024-01-31 10:00'
SELECT CAST(DATEADD(month, 1, @d) AS varchar), CAST(DATEADD(day, -1.9, @d) AS varchar), CONVERT(varchar, @t + 1, 120),
  CONVERT(varchar, DATEADD(mm, DATEDIFF(mm, 0, @t), 0), 120), CAST(EOMONTH(@d, 1) AS varchar), CAST(DATEFROMPARTS(2025, 3, 4) AS varchar)
> 2024-02-29|2024-01-30|2024-02-01 10:00:00|2024-01-01 00:00:00|2024-02-29|2025-03-04

-- The parts of a date.
DECLARE @t datetime2 = '2022-01-02 03:04:05.678'
SELECT YEAR(@t), DATEPART(weekday, @t), DATEPART(week, @t), DATEPART(iso_week, @t), DATEPART(ms, @t), DATENAME(month, @t), DATENAME(dw, @t),
  FORMAT(@t, 'yyyy/MM/ddTHH:mm:ss.fff'), FORMAT(7, '000'), CONVERT(varchar, DATETRUNC(quarter, @t), 120)
> 2022|1|2|52|678|January|Sunday|2022/01/02T03:04:05.678|007|2022-01-01 00:00:00

-- An offset is kept, and does not count in a comparison.
DECLARE @t datetimeoffset(0) = '2025-06-01 00:30:00 +02:00'
SELECT CAST(@t AS varchar), CAST(CAST(@t AS date) AS varchar), IIF(@t = '2025-05-31T22:30:00Z', 1, 0),
  CAST(SWITCHOFFSET(@t, '-03:30') AS varchar), CAST(DATEADD(hour, 1, @t) AS varchar)
> 2025-06-01 00:30:00 +02:00|2025-06-01|1|2025-05-31 19:00:00 -03:30|2025-06-01 01:30:00 +02:00

-- Time zones have the names that Windows gives them.
DECLARE @t datetime2(0) = '2025-06-01 12:00'
SELECT CAST(@t AT TIME ZONE 'UTC' AT TIME ZONE 'Pacific Standard Time' AS varchar), CAST(@t AT TIME ZONE 'W. Europe Standard Time' AS varchar)
> 2025-06-01 05:00:00 -07:00|2025-06-01 12:00:00 +02:00

-- The clocks agree.
SELECT IIF(ABS(DATEDIFF(minute, GETUTCDATE(), SYSUTCDATETIME())) <= 1 AND GETDATE() > '2025-01-01' AND CURRENT_TIMESTAMP < '2200-01-01', 1, 0)
> 1
