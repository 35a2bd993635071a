# Threads, fibers, exceptions, the collector and several extension modules.
require 'digest'
require 'json'
require 'yaml'
require 'zlib'

words = (1..20_000).map { |n| (n * 7919 % 10_007).to_s(36) }
puts (0...4).map { |part| Thread.new { words.each_slice(4).map { _1[part] }.sort.join.sum } }.map(&:value).inspect
squares = Enumerator.new { |out| (1..).each { |n| out << n * n } }
puts Array.new(5) { squares.next }.inspect
puts Fiber.new { Integer('x') rescue Fiber.yield($!.class) }.resume
text = JSON.generate(words.tally)
puts Digest::SHA256.hexdigest(Zlib.inflate(Zlib.deflate(text)))
puts YAML.load(YAML.dump(JSON.parse(text).first(50))).last.inspect
GC.start
puts (3**2000).digits.sum, words.grep(/\A(.)\1/).size
puts 'secret'.crypt('$5$salt$')
puts Process.wait2(fork { exit!(3) }).last.exitstatus
