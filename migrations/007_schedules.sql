-- The schedule in force is kept as the config words it: Some("Mon 08:00") UTC becomes Mon 08:00 UTC.
UPDATE marks
SET value = json_set(value, '$.schedule', replace(replace(value ->> 'schedule', 'Some("', ''), '") ', ' '))
WHERE name LIKE 'schedule %';
