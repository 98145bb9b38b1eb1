BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE conversation (
	id VARCHAR NOT NULL, 
	user_id VARCHAR NOT NULL, 
	busy_until FLOAT NOT NULL, lease VARCHAR, state VARCHAR, 
	PRIMARY KEY (id)
);
INSERT INTO "conversation" VALUES('released','u_lia',0.0,NULL,'{"budget":{"ceiling":"1000.00"},"budget_set_by":"Comprei essa. Tem jaqueta? Pode ser até 1000","figures":["300.00","1000.00"],"cards":{"s01":{"id":"s01","kind":"product","name":"Camisa de linho branca","description":"Linho lavado, gola macia e botões de madrepérola.","price":"269.00","store":"Fio da Serra","url":"https://vitrine.example/s01"},"s11":{"id":"s11","kind":"product","name":"Jaqueta de couro preta","description":"Couro macio com zíper prateado e forro de cetim.","price":"940.00","store":"Rua Aurora","url":"https://vitrine.example/s11"}},"on_screen":["s11"],"focus":"s11","try_ons":{"s01":"t_c8898961"}}');
CREATE TABLE fact (
	user_id VARCHAR NOT NULL, 
	subject VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	stance VARCHAR NOT NULL, 
	quote VARCHAR NOT NULL, 
	updated_at DATETIME NOT NULL, about VARCHAR, day DATE, items VARCHAR, 
	PRIMARY KEY (user_id, subject)
);
INSERT INTO "fact" VALUES('u_lia','taste:amarelo','taste','amarelo','dislike','Odeio amarelo','2026-12-26 09:56:04.932836','',NULL,'[]');
INSERT INTO "fact" VALUES('u_lia','size','size','M','is','visto M','2026-12-26 09:56:04.932837','',NULL,'[]');
INSERT INTO "fact" VALUES('u_lia','mae|size','size','G','is','Minha mãe veste G','2026-12-26 09:56:04.932838','mãe',NULL,'[]');
INSERT INTO "fact" VALUES('u_lia','note:formatura2027-01-09','note','formatura','is','formatura dia 9','2026-12-26 09:56:04.932839','','2027-01-09','[]');
INSERT INTO "fact" VALUES('u_lia','bought:s01','bought','camisa','is','Comprei essa','2026-12-26 09:56:05.302427','',NULL,'[{"id":"s01","kind":"product","name":"Camisa de linho branca","description":"Linho lavado, gola macia e botões de madrepérola.","price":"269.00","store":"Fio da Serra","url":"https://vitrine.example/s01"}]');
CREATE TABLE spending (
	day DATE NOT NULL, 
	payer VARCHAR NOT NULL, 
	model VARCHAR NOT NULL, 
	dollars FLOAT NOT NULL, 
	PRIMARY KEY (day, payer, model)
);
INSERT INTO "spending" VALUES('2026-12-26','','openrouter:openai/gpt-6-luna',0.0014445);
INSERT INTO "spending" VALUES('2026-12-26','5d835b25a84ff0fe890aff6c86c04f2f','',0.0014445);
CREATE TABLE turn (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	conversation_id VARCHAR NOT NULL, 
	user_id VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	message VARCHAR NOT NULL, 
	answer VARCHAR NOT NULL, 
	cards VARCHAR NOT NULL, 
	ledger VARCHAR NOT NULL, 
	transcript VARCHAR NOT NULL, 
	embedding BLOB, 
	embedding_model VARCHAR
, brief VARCHAR, displaced_facts VARCHAR, incidents VARCHAR, outcome VARCHAR, first_word_seconds FLOAT, seconds FLOAT);
INSERT INTO "turn" VALUES(1,'released','u_lia','2026-12-26 09:56:04.932836','Odeio amarelo e visto M. Minha mãe veste G. Guarda: formatura dia 9','Certo.','[]','{}','[{"parts":[{"tool_name":"reply","args":"{\"try_on\": [], \"show\": [], \"text\": \"Certo.\"}","tool_call_id":"call_7e69602c","tool_kind":"output","part_kind":"tool-call"}],"usage":{"input_tokens":2657,"cache_write_tokens":0,"cache_write_1h_tokens":0,"cache_read_tokens":0,"output_tokens":13,"output_reasoning_tokens":0,"input_audio_tokens":0,"cache_audio_read_tokens":0,"output_audio_tokens":0,"audio_seconds":0.0,"details":{},"cost":"0.0002722"},"model_name":"scripted","model_id":"openrouter:openai/gpt-6-luna","timestamp":"2026-12-26T09:56:05.128227Z","request_timestamp":"2026-12-26T09:56:05.112995Z","duration":"PT0.020677S","kind":"response","provider_name":"openrouter","provider_url":"http://127.0.0.1:32895/","provider_details":{"timestamp":"1970-01-01T00:00:01Z","downstream_provider":"Local","finish_reason":"tool_calls","cost":0.0002722},"provider_response_id":"gen-1","finish_reason":"tool_call","run_id":"01a2b1c7-6762-7084-a660-7e2531565a21","conversation_id":"released","state":"complete"}]',NULL,NULL,'{"budget":"same","memory":[{"kind":"taste","value":"amarelo","stance":"dislike","quote":"Odeio amarelo"},{"kind":"size","value":"M","quote":"visto M"},{"kind":"size","value":"G","quote":"Minha mãe veste G","about":"mãe"},{"kind":"note","value":"formatura","quote":"formatura dia 9","day":"2027-01-09"}]}','[]','[]','openrouter:openai/gpt-6-luna',2.08518899999944551382e-01,2.10124300999268598388e-01);
INSERT INTO "turn" VALUES(2,'released','u_lia','2026-12-26 09:56:05.154885','Me acha uma camisa de linho branca até 300','Esta é leve, por R$ 269,00.','[{"item":{"id":"s01","kind":"product","name":"Camisa de linho branca","description":"Linho lavado, gola macia e botões de madrepérola.","price":"269.00","store":"Fio da Serra","url":"https://vitrine.example/s01"}},{"item":{"id":"s01","kind":"product","name":"Camisa de linho branca","description":"Linho lavado, gola macia e botões de madrepérola.","price":"269.00","store":"Fio da Serra","url":"https://vitrine.example/s01"},"tryon_id":"t_c8898961"}]','{}','[{"parts":[{"tool_name":"reply","args":"{\"try_on\": [\"s01\"], \"show\": [], \"text\": \"Esta é leve, por R$ 269,00.\"}","tool_call_id":"call_e2b2fe39","tool_kind":"output","part_kind":"tool-call"}],"usage":{"input_tokens":2615,"cache_write_tokens":0,"cache_write_1h_tokens":0,"cache_read_tokens":0,"output_tokens":21,"output_reasoning_tokens":0,"input_audio_tokens":0,"cache_audio_read_tokens":0,"output_audio_tokens":0,"audio_seconds":0.0,"details":{},"cost":"0.000272"},"model_name":"scripted","model_id":"openrouter:openai/gpt-6-luna","timestamp":"2026-12-26T09:56:05.230032Z","request_timestamp":"2026-12-26T09:56:05.219754Z","duration":"PT0.015972S","kind":"response","provider_name":"openrouter","provider_url":"http://127.0.0.1:32895/","provider_details":{"timestamp":"1970-01-01T00:00:01Z","downstream_provider":"Local","finish_reason":"tool_calls","cost":0.000272},"provider_response_id":"gen-1","finish_reason":"tool_call","run_id":"01a2b1c7-67d2-7353-a7fb-015013931ab5","conversation_id":"released","state":"complete"}]',NULL,NULL,'{"budget":"piece","amount":"300","wants_try_on":true}','[]','[]','openrouter:openai/gpt-6-luna',9.45859210005437489598e-02,1.3711564000004727859e-01);
INSERT INTO "turn" VALUES(3,'released','u_lia','2026-12-26 09:56:05.302427','Comprei essa. Tem jaqueta? Pode ser até 1000','Tenho uma de couro, por R$ 940,00. Quer provar?','[{"item":{"id":"s11","kind":"product","name":"Jaqueta de couro preta","description":"Couro macio com zíper prateado e forro de cetim.","price":"940.00","store":"Rua Aurora","url":"https://vitrine.example/s11"}}]','{}','[{"parts":[{"tool_name":"reply","args":"{\"try_on\": [], \"show\": [\"s11\"], \"text\": \"Tenho uma de couro, por R$ 940,00. Quer provar?\"}","tool_call_id":"call_e4c99883","tool_kind":"output","part_kind":"tool-call"}],"usage":{"input_tokens":2400,"cache_write_tokens":0,"cache_write_1h_tokens":0,"cache_read_tokens":0,"output_tokens":26,"output_reasoning_tokens":0,"input_audio_tokens":0,"cache_audio_read_tokens":0,"output_audio_tokens":0,"audio_seconds":0.0,"details":{},"cost":"0.000253"},"model_name":"scripted","model_id":"openrouter:openai/gpt-6-luna","timestamp":"2026-12-26T09:56:05.364075Z","request_timestamp":"2026-12-26T09:56:05.348627Z","duration":"PT0.019512S","kind":"response","provider_name":"openrouter","provider_url":"http://127.0.0.1:32895/","provider_details":{"timestamp":"1970-01-01T00:00:01Z","downstream_provider":"Local","finish_reason":"tool_calls","cost":0.000253},"provider_response_id":"gen-1","finish_reason":"tool_call","run_id":"01a2b1c7-6851-73a5-8fc5-8ff048593eea","conversation_id":"released","state":"complete"}]',NULL,NULL,'{"budget":"piece","amount":"1000","memory":[{"kind":"bought","value":"camisa","quote":"Comprei essa","cards":[1]}]}','[]','[]','openrouter:openai/gpt-6-luna',7.58154739996825810521e-02,8.50911669995184638537e-02);
CREATE INDEX ix_conversation_user_id ON conversation (user_id);
CREATE INDEX ix_turn_user_id ON turn (user_id);
CREATE INDEX ix_turn_conversation_id ON turn (conversation_id);
CREATE INDEX ix_turn_created_at ON turn (created_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turn',3);
COMMIT;
