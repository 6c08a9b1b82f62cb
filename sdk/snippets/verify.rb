require "openssl"

# body: the raw bytes of the request, as in Rails's request.raw_post.
# headers: as in Rails's request.headers.
def verify(body, headers, secret)
  header = headers["Acme-Signature"].to_s.scrub
  sent = header[/\At=(\d{1,12}),/, 1]
  return false if secret.to_s.empty? || sent.nil? || (Time.now.to_i - sent.to_i).abs > 300

  expected = "v1=" + OpenSSL::HMAC.hexdigest("sha256", secret, "#{sent}.#{body}")
  # After a rotation there is a v1 for each secret that still signs.
  header.split(",").any? { |part| OpenSSL.secure_compare(part.strip, expected) }
end
