<?php

// $body: the raw bytes of the request, as from file_get_contents('php://input').
// $headers: as from getallheaders().
function verify(string $body, array $headers, ?string $secret): bool
{
    $header = array_change_key_case($headers)['acme-signature'] ?? '';
    if (!$secret || !preg_match('/^t=(\d{1,12}),/', $header, $sent)) return false;
    if (abs(time() - (int) $sent[1]) > 300) return false;

    $expected = 'v1=' . hash_hmac('sha256', "{$sent[1]}.{$body}", $secret);
    // After a rotation there is a v1 for each secret that still signs.
    foreach (explode(',', $header) as $part) {
        if (hash_equals($expected, trim($part))) return true;
    }
    return false;
}
