-- The workspace "desk" at schema 1 and format 1, under the tests' ENCRYPTION_KEY.
-- Every release must open it. For a new schema, add a file and leave this one as it is.
CREATE TABLE schema_versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL);
INSERT INTO schema_versions VALUES ('entries', 1);
INSERT INTO schema_versions VALUES ('call ids', 1);
INSERT INTO schema_versions VALUES ('agent keys', 1);
CREATE TABLE entries (key TEXT PRIMARY KEY, version TEXT NOT NULL, value TEXT NOT NULL, sealed INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO entries VALUES ('accepted/broker', 'b8cdae14cbd973bc', '', 0);
INSERT INTO entries VALUES ('audit/06637a0eb8483028594b955b', 'ok', '{"id":"06637a0eb8483028594b955b","at":"2026-12-25T19:09:04.383Z","workspaceId":"desk","user":"ada","serverId":"broker","tool":"echo","outcome":"ok","durationMs":557.999}', 0);
INSERT INTO entries VALUES ('config/head', '72e6db758c71d02e', '{"format":1}', 0);
INSERT INTO entries VALUES ('config/policy/broker', 'dc5fa25ad03cb2b9', '{"serverId":"broker","default":"allow","tools":{"sell":"deny"},"holdChanged":false,"endpoint":"1f32fda9b6d5ec4ba25e6767"}', 0);
INSERT INTO entries VALUES ('config/server/broker', '206cebb5d1e04fe2', '1.+AdfJFOIlMoL89/0./2+GO7DkXM4OdEKshqtDhk3yWCaPwweNT6RC8s9nY+EPE4kfnSHXc/MCf+PgqiZgry62/zJ+DONcpGvlPxyMHX3OziUdpidaQfFBB9dptMctBD31xMOO5fG/dtDnN6zqde/J4MYzPprfU7Sv/BHiA81xcfA+EFcDv8LvQm6e7kADcbNYdmKXkoSxu77IbZdodpnj7HUMVifKhEZib4eotz4nYhXVJJPSY0YWUzWofVFu6GUGP829EpWo5V7bboLBZGCkn3KEyjOzgE8qbSjPDR6lZ6pN+J47ANopsviPQ64El00Ile5Ndv78nDKiqSpgbHhTpXNZo8xvzqWXh9yb47Gc8rLLiDFgAoRzcja1/Sw6qVDHkXL3aSK5cA==', 1);
INSERT INTO entries VALUES ('config/variable/workspace//KEY', '08455ed8087ba86d', '1.BeapIiGjc9z0J2xT./TolnnxMJiJVv7HV9iHAIXyytgDYbnIsPH3zYR5WOMutdZ05sJolGUvkZ9c00NAddk0Cc6Isi5eYbqBWrww4dLTHpxin82ut0/ApFPfQM8E7e5SzyQKEIAX1Yob1E7skro+nttW+llyBRN+O4EXGLix62xWPVOpD150QAX9VWFeYrnCOX9D0EjWnjXnhyQ==', 1);
INSERT INTO entries VALUES ('status/broker/', '1', '1.+i7rSg6V8TieWFJT.pNVlRdT1jnRSmXQ5p05rN5vOwAZI9tuQsoCzu2bXBiYzUU6nh/vRuK2zN5L+bA7WzGXji5hKaa6s4PPSy6pNO+EBi0tGePnw5DBNIdjb64QoP6QmOm9EH31yYAsPLiHLyUUMUFPQByjijeTLfzcAVEOlMuw9TsakwduRj0iK2Y0PwprdBhynfDP8NXslfZqjvMuXamZgZGPWIvstyfxoADLS5b7NWBJ7hiLEVq19Ji/jD5jzQ6U9fZ15', 1);
CREATE TABLE entry_parts (key TEXT NOT NULL REFERENCES entries ON DELETE CASCADE, position INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (key, position));
INSERT INTO entry_parts VALUES ('accepted/broker', 0, CAST('{"echo":{"inputSchema":' AS BLOB));
INSERT INTO entry_parts VALUES ('accepted/broker', 23, CAST('{"type":"object"}}}' AS BLOB));
CREATE TABLE key_check (sealed TEXT NOT NULL);
INSERT INTO key_check VALUES ('1.gd82kUPafWGCEiGF.76LbtFmwNN1dVB6pGSZetA==');
CREATE TABLE call_ids (day INTEGER, id TEXT, PRIMARY KEY (day, id)) WITHOUT ROWID;
INSERT INTO call_ids VALUES (20812, '["ada","1131991042-1622226574-1510296413-464038862"]');
INSERT INTO call_ids VALUES (20812, '["ada","2719941346-2179745056-907643080-3173806074"]');
INSERT INTO call_ids VALUES (20812, '["ada","3784499523-787884407-1522627477-1547230488"]');
INSERT INTO call_ids VALUES (20812, '["ada","916786562-3541672176-3466709072-61094232"]');
CREATE TABLE agent_keys (hash TEXT PRIMARY KEY, id TEXT NOT NULL UNIQUE, user TEXT NOT NULL, name TEXT NOT NULL, access TEXT NOT NULL, created INTEGER NOT NULL, expires INTEGER NOT NULL, used INTEGER) WITHOUT ROWID;
INSERT INTO agent_keys VALUES ('rPVUtdYKIgdMPSsa8TfafYABKPbd6Y7zh9b6wmrAd0Y', '85b95610-9770-4c54-a6ba-6c4290937cd7', 'ada', 'Laptop', 'write', 1798225745008, 1806001745008, null);
