// IndexedDB, to and from the form of Playwright's storage state.

/** @typedef {{keyPath?: string, keyPathArray?: string[]}} Keyed */
/** @typedef {{key?: IDBValidKey, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} StoredRecord */
/** @typedef {Keyed & {name: string, multiEntry: boolean, unique: boolean}} StoredIndex */
/** @typedef {Keyed & {name: string, autoIncrement: boolean, records?: StoredRecord[], indexes?: StoredIndex[]}} StoredStore */
/** @typedef {{name: string, version: number, stores?: StoredStore[]}} StoredDatabase */

/** How long another page may keep a database from opening. */
const DATABASE_TIMEOUT = 5000

/** @param {string} name @param {number} [version] @param {(db: IDBDatabase, upgrade: IDBTransaction) => void} [upgrade] @returns {Promise<IDBDatabase>} */
function openDatabase(name, version, upgrade) {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name, version)
    let isLate = false
    const timer = setTimeout(() => {
      isLate = true
      reject(new Fault('conflict', `A page holds the IndexedDB database ${JSON.stringify(name)} of ${location.origin}. Close the site's tabs, and try again.`))
    }, DATABASE_TIMEOUT)
    request.onupgradeneeded = () => {
      clearTimeout(timer)
      const transaction = /** @type {IDBTransaction} */ (request.transaction)
      try {
        if (upgrade && !isLate) return upgrade(request.result, transaction)
      } catch (error) {
        reject(error)
      }
      transaction.abort()
    }
    request.onsuccess = () => (isLate ? request.result.close() : resolve(request.result))
    request.onerror = () => reject(request.error)
  })
}

/** @param {string | string[] | null} path @returns {Keyed} */
const keyedBy = path => (Array.isArray(path) ? { keyPathArray: path } : { keyPath: path ?? undefined })

/** @param {'key' | 'value'} name @param {unknown} value */
function recordPart(name, value) {
  const encoded = encodeStored(value)
  return encoded === undefined ? { [name]: value } : { [name + 'Encoded']: encoded }
}

/** Reads the origin's databases, and says what it left out. @param {number} maxEach Characters. @param {number} maxAll */
async function exportDatabases(maxEach, maxAll) {
  /** @type {StoredDatabase[]} */
  const databases = []
  /** @type {Set<string>} */
  const leftOut = new Set()
  let size = 0
  for (const { name = '' } of await indexedDB.databases()) {
    const db = await openDatabase(name), quoted = JSON.stringify(shorten(name, 60))
    const budget = { room: Math.min(maxEach, maxAll - size), used: 0 }
    try {
      const stores = []
      for (const storeName of db.objectStoreNames) {
        stores.push(await exportStore(db.transaction(storeName).objectStore(storeName), budget, type => leftOut.add(`the records of ${quoted} that hold a ${type}`)))
      }
      if (budget.used > budget.room) {
        leftOut.add(`${quoted}, which is too large`)
        continue
      }
      databases.push({ name, version: db.version, stores })
      size += budget.used
    } finally {
      db.close()
    }
  }
  return { databases, size, leftOut: [...leftOut] }
}

/** @param {IDBObjectStore} store @param {{room: number, used: number}} budget @param {(type: string) => void} leaveOut @returns {Promise<StoredStore>} */
function exportStore(store, budget, leaveOut) {
  const indexes = [...store.indexNames].map(name => store.index(name)).map(({ name, keyPath, multiEntry, unique }) => ({ name, ...keyedBy(keyPath), multiEntry, unique }))
  /** @type {StoredRecord[]} */
  const records = []
  return new Promise((resolve, reject) => {
    const request = store.openCursor()
    request.onerror = () => reject(request.error)
    request.onsuccess = () => {
      const cursor = request.result
      if (!cursor || budget.used > budget.room) return resolve({ name: store.name, autoIncrement: store.autoIncrement, ...keyedBy(store.keyPath), records, indexes })
      try {
        const record = { ...(store.keyPath === null && recordPart('key', cursor.key)), ...recordPart('value', cursor.value) }
        budget.used += JSON.stringify(record).length
        records.push(record)
      } catch (error) {
        leaveOut(error instanceof UnencodableValue ? error.message : 'value that is nested too deep')
      }
      cursor.continue()
    }
  })
}

/** Adds databases to the origin's. They come as text, as the protocol would alter some values. @param {string} json */
async function importDatabases(json) {
  for (const stored of JSON.parse(json)) await importDatabase(stored, location.origin)
}

/** Loads databases and deletes them again, in an origin of no use, to find what is wrong before anything is set. @param {string} json @param {string} origin */
async function tryDatabases(json, origin) {
  for (const stored of JSON.parse(json)) {
    try {
      await importDatabase(stored, origin)
    } finally {
      await new Promise(done => Object.assign(indexedDB.deleteDatabase(stored.name), { onsuccess: done, onerror: done }))
    }
  }
}

/** @param {StoredDatabase} stored @param {string} origin */
async function importDatabase({ name, version, stores = [] }, origin) {
  let db
  try {
    const existing = (await indexedDB.databases()).find(other => other.name === name)
    db = await openDatabase(name, Math.max(version, existing?.version ?? 0), (db, upgrade) => stores.forEach(store => createStore(db, upgrade, store)))
    if (stores.length) await putRecords(db.transaction(stores.map(store => store.name), 'readwrite'), stores)
  } catch (error) {
    if (error instanceof Fault) throw error
    // Only a DOMException is sure to quote no value.
    const why = error instanceof DOMException ? error.message : 'A version or an encoded value is malformed.'
    throw new Fault('invalid_argument', `The IndexedDB database ${JSON.stringify(shorten(name, 60))} of ${origin} can't be loaded. ${why} Correct it, or take it out.`)
  } finally {
    db?.close()
  }
}

/** @param {IDBDatabase} db @param {IDBTransaction} upgrade @param {StoredStore} stored */
function createStore(db, upgrade, { name, autoIncrement, keyPath, keyPathArray, indexes = [] }) {
  const store = db.objectStoreNames.contains(name) ? upgrade.objectStore(name) : db.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath })
  for (const { name, keyPath, keyPathArray, unique, multiEntry } of indexes) {
    if (!store.indexNames.contains(name)) store.createIndex(name, keyPathArray ?? keyPath ?? '', { unique, multiEntry })
  }
}

/** @param {IDBTransaction} transaction @param {StoredStore[]} stores */
function putRecords(transaction, stores) {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = resolve
    transaction.onabort = () => reject(transaction.error)
    try {
      for (const { name, records = [] } of stores) {
        const store = transaction.objectStore(name)
        for (const r of records) store.put('value' in r ? r.value : decodeStored(r.valueEncoded), 'key' in r ? r.key : decodeStored(r.keyEncoded))
      }
    } catch (error) {
      reject(error)
      transaction.abort()
    }
  })
}
