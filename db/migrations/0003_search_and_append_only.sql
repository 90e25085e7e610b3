-- Each row's id is that of its report.
CREATE VIRTUAL TABLE report_search USING fts5(names, issue, patch, rationale, content='', contentless_delete=1, tokenize='unicode61 remove_diacritics 2');
CREATE TRIGGER model_calls_no_update BEFORE UPDATE ON model_calls BEGIN SELECT RAISE(ABORT, 'model_calls is append-only'); END;
CREATE TRIGGER model_calls_no_delete BEFORE DELETE ON model_calls BEGIN SELECT RAISE(ABORT, 'model_calls is append-only'); END;
CREATE TRIGGER judgments_no_update BEFORE UPDATE ON judgments BEGIN SELECT RAISE(ABORT, 'judgments is append-only'); END;
CREATE TRIGGER judgments_no_delete BEFORE DELETE ON judgments BEGIN SELECT RAISE(ABORT, 'judgments is append-only'); END;
CREATE TRIGGER triage_decisions_no_update BEFORE UPDATE ON triage_decisions BEGIN SELECT RAISE(ABORT, 'triage_decisions is append-only'); END;
CREATE TRIGGER triage_decisions_no_delete BEFORE DELETE ON triage_decisions BEGIN SELECT RAISE(ABORT, 'triage_decisions is append-only'); END;
CREATE TRIGGER imports_no_update BEFORE UPDATE ON imports BEGIN SELECT RAISE(ABORT, 'imports is append-only'); END;
CREATE TRIGGER imports_no_delete BEFORE DELETE ON imports BEGIN SELECT RAISE(ABORT, 'imports is append-only'); END;
