// Fills a database of @nxtedition/rocksdb in the folder argv[2], reopens it, and
// prints how many of its keys it finds.

const { RocksLevel } = require('@nxtedition/rocksdb')

const KEYS = 20000

async function main (folder) {
  const keys = Array.from({ length: KEYS }, (_, number) => String(number))
  const filled = await RocksLevel.open(folder)
  await filled.batch(keys.filter(key => key % 2 === 0).map(key => ({ type: 'put', key, value: key })))
  await filled.close()

  const db = await RocksLevel.open(folder)
  const values = await db.getMany(keys)
  console.log('found', keys.filter((key, index) => values[index] === key).length)
  await db.close()
}

main(process.argv[2])
