CREATE TABLE dbo.Customer (CustomerId int PRIMARY KEY, Name nvarchar(100) NOT NULL, Note nvarchar(200));
INSERT INTO dbo.Customer VALUES (1, N'Ada', NULL), (2, N'Björn', N''), (3, N'Chen', N'Ring twice.
Then wait.');

CREATE TABLE dbo.Orders (OrderId int PRIMARY KEY, CustomerId int, OrderDate date, Amount decimal(18,2));
INSERT INTO dbo.Orders VALUES
  (10, 1, '2026-03-01', 12.50), (11, 1, '2026-03-01', 7.25), (12, 2, '2026-03-01', 100.00),
  (13, 3, '2026-03-02', 3.10);
GO
CREATE SCHEMA crm;
GO
CREATE TABLE crm.businessunit (businessunitid uniqueidentifier, name nvarchar(160));
CREATE TABLE crm.businessunit_text (businessunitid varchar(50), name nvarchar(160));
CREATE TABLE crm.Unit (UnitId uniqueidentifier, UnitName nvarchar(160));
CREATE TABLE crm.UnitText (UnitId varchar(50), UnitName nvarchar(160));

CREATE TABLE crm.Mapping (TableName nvarchar(128), Translator nvarchar(4000));
INSERT INTO crm.Mapping VALUES
  (N'Unit', N'{"type": "TabularTranslator", "mappings": [
    {"source": {"name": "businessunitid"}, "sink": {"name": "UnitId"}},
    {"source": {"name": "name"}, "sink": {"name": "UnitName"}}]}'),
  (N'UnitText', N'{"type": "TabularTranslator", "mappings": [
    {"source": {"name": "businessunitid", "type": "Guid"}, "sink": {"name": "UnitId", "type": "String"}},
    {"source": {"name": "name"}, "sink": {"name": "UnitName"}}]}');
