-- A variable has its type.
DECLARE @n AS int = 2.9, @s varchar(3) = 'abcdef', @one varchar = 'xy' SET @n *= 5 SELECT @n, @s, @one, @N / 4
> 10|abc|x|2

-- Text stays text in a variable.
DECLARE @s nvarchar(20) = N'it''s; -- $0 {1} \' SELECT @s, REPLACE(@s, @s, @s + '.')
> it's; -- $0 {1} \|it's; -- $0 {1} \.

-- SELECT assigns its last row, or nothing.
DECLARE @a int = 5, @b int = 5, @c int = 5
SELECT @a = n FROM (VALUES (1), (2)) v(n) ORDER BY n SELECT @b = 1 WHERE 1 = 0 SET @c = (SELECT 1 WHERE 1 = 0)
SELECT @a, @b, @c
> 2|5|NULL

-- SELECT builds a list.
DECLARE @list varchar(20) SELECT @list = COALESCE(@list + ',', '') + UPPER(s) FROM (VALUES ('a'), ('b')) v(s) SELECT @list
> A,B

-- Branches and loops need no semicolons.
DECLARE @i int = 0, @sum int = 0
WHILE 1 = 1 BEGIN
  SET @i += 1
  IF @i % 2 = 0 CONTINUE
  ELSE IF @i > 5 BREAK
  SET @sum = @sum + @i
END
IF NULL = NULL SELECT 'equal'; ELSE BEGIN PRINT 'no' SELECT @sum END
RETURN
SELECT 'too far'
> 9

-- A table variable has rules too.
DECLARE @t TABLE (id int IDENTITY PRIMARY KEY, s varchar(5)) INSERT @t VALUES ('a'), ('b') UPDATE @t SET s = 'c' WHERE id = 2
IF @@ROWCOUNT = 1 SELECT t.id, s FROM @t t ORDER BY id
> 1|a
> 2|c

-- A procedure has defaults, outputs and a status.
CREATE PROCEDURE dbo.measure (@text varchar(3), @times int = 2, @length int = NULL OUTPUT) AS
BEGIN
  SET NOCOUNT ON;
  CREATE TABLE #scratch (n int)
  SET @length = LEN(@text) * @times
  RETURN 7
END
GO
DECLARE @status int, @a int, @b int
EXEC @status = measure @length = @a OUTPUT, @text = 'abcdef'
EXECUTE dbo.measure word, 10, @b OUT
SELECT @status, @a, @b
> 7|6|30

-- A procedure takes a table, and gives rows from its own.
CREATE TYPE dbo.numbers AS TABLE (n int)
GO
CREATE OR ALTER PROC total @rows dbo.numbers READONLY AS SELECT SUM(n) AS n INTO #sum FROM @rows SELECT n FROM #sum
GO
DECLARE @given numbers INSERT @given VALUES (1), (2) EXEC total @given EXEC total
> 3
> NULL

-- A parameter needs its value.
CREATE PROC needy @n int AS SELECT @n
GO
needy
! @n

-- Dynamic SQL has parameters.
DECLARE @sql nvarchar(99) = N'SELECT @out = @in * 2', @n int
EXEC sp_executesql @sql, N'@in int, @out int OUTPUT', @in = 21, @out = @n OUTPUT
DECLARE @digits varchar(9) = @n
EXEC ('SELECT ' + @digits + ' + 1')
> 43

-- RAISERROR fails a script.
RAISERROR('just so you know', 0, 1) WITH NOWAIT RAISERROR('%d rows in %s', 16, 1, 3, 'orders')
! 3 rows in orders

-- CATCH sees the error, and can roll back.
CREATE TABLE guarded (n int)
BEGIN TRY
  BEGIN TRAN INSERT guarded VALUES (1) INSERT guarded SELECT 1 / (n - 1) FROM guarded COMMIT
END TRY BEGIN CATCH
  DECLARE @number int = ERROR_NUMBER()
  IF @@TRANCOUNT > 0 ROLLBACK
  SELECT @number, COUNT(*) FROM guarded
END CATCH
BEGIN TRY THROW 50001, 'mine', 3; END TRY BEGIN CATCH SELECT ERROR_NUMBER(), ERROR_MESSAGE(), ERROR_STATE(), ERROR_SEVERITY() END CATCH
SELECT ERROR_MESSAGE()
> 8134|0
> 50001|mine|3|16
> NULL

-- THROW passes an error on.
BEGIN TRY RAISERROR('first', 16, 1) END TRY BEGIN CATCH THROW END CATCH
! first
