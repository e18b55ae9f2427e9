## A POST of JSON, and what came of it.

var url: String
## As "Name: value".
var headers: PackedStringArray
var body: PackedByteArray
var timeout_s: float
## If so, it is worth a short wait at quit.
var has_events := false

var is_finished := false
var status := 0
var response := ""
var retry_after := ""


## The status is zero if no answer came. The text then says why.
func finish(http_status: int, text: String, retry_after_header := "") -> void:
	if not is_finished:
		is_finished = true
		status = http_status
		response = text
		retry_after = retry_after_header


func time_out() -> void:
	finish(0, "timed out after %s s" % str(timeout_s).trim_suffix(".0"))
