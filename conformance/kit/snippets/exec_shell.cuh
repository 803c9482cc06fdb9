#pragma once

void exec_shell() { execl("/bin/sh", "sh", "-c", ":", nullptr); }
